package dev.weft.cli;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Pins the calling thread, and the threads that it starts meanwhile. The JIT's and the collector's threads stay free, so
 * they do not have to share a processor with a loop that never sleeps.
 */
public final class Pinning {
    private static final int MAX_PROCESSORS = 8192;
    private static final int MASK_WORDS = MAX_PROCESSORS / Long.SIZE;

    private Pinning() {}

    /** Runs a task on these processors, or anywhere if there are none. */
    public static void run(List<Integer> processors, Runnable task) {
        if (processors.isEmpty()) {
            task.run();
            return;
        }
        BitSet before = call("sched_getaffinity", new BitSet());
        try {
            pin(processors);
            task.run();
        } finally {
            call("sched_setaffinity", before);
        }
    }

    /** Returns one rank's even share of a list of processors. If there are too few, neighbouring ranks get the same one. */
    public static List<Integer> share(List<Integer> processors, int rank, int ranks) {
        int first = (int) ((long) rank * processors.size() / ranks);
        int end = (int) ((rank + 1L) * processors.size() / ranks);
        return processors.isEmpty() ? processors : processors.subList(first, Math.max(end, first + 1));
    }

    /** Keeps the calling thread on these processors from now on. */
    public static void pin(List<Integer> processors) {
        BitSet before = call("sched_getaffinity", new BitSet());
        BitSet wanted = new BitSet();
        processors.stream()
                .filter(processor -> processor >= 0 && processor < MAX_PROCESSORS)
                .forEach(wanted::set);
        call("sched_setaffinity", wanted);
        // The kernel silently leaves out processors that are absent or forbidden.
        BitSet granted = call("sched_getaffinity", new BitSet());
        for (int processor : processors) {
            if (processor < 0 || !granted.get(processor)) {
                throw new Failure("-c names processor " + processor + ", but this process runs on " + before);
            }
        }
    }

    /** Calls one of the two affinity functions for this thread, and returns the mask as the call left it. */
    @SuppressWarnings("restricted")
    private static BitSet call(String function, BitSet processors) {
        Linker linker = Linker.nativeLinker();
        MethodHandle handle = linker.downcallHandle(
                linker.defaultLookup().findOrThrow(function), FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG, ADDRESS));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(JAVA_LONG, Arrays.copyOf(processors.toLongArray(), MASK_WORDS));
            handle.invokeExact(0, mask.byteSize(), mask);
            return BitSet.valueOf(mask.toArray(JAVA_LONG));
        } catch (Throwable e) {
            throw new Failure("cannot call " + function + ": " + e, e);
        }
    }
}
