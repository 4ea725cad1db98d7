package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** libuct, with the libucs that it links. It is loaded once, and stays. */
@SuppressWarnings("restricted")
public final class Library {
    private static final String FILE = "libuct.so.0";

    /** The library does not tell its version. This function, which is never called, stands for a new enough one. */
    private static final String MARKER = "uct_ep_invalidate";

    /**
     * What libucs reads as it loads. Its handlers would take the JVM's own SIGSEGV for a crash, and its memory hooks
     * rewrite code that the JVM's threads are running.
     */
    private static final Map<String, String> RESTRAINTS = Map.of(
            "UCX_HANDLE_ERRORS", "none", "UCX_ERROR_SIGNALS", "", "UCX_DEBUG_SIGNO", "0", "UCX_MEM_EVENTS", "no");

    private static @Nullable Library loaded;

    private final SymbolLookup symbols;

    /** The size of an element of a worker's callback queue, which is the one layout that differs between releases. */
    final int callbackSize;

    private Library(SymbolLookup symbols) {
        this.symbols = symbols;
        function(MARKER);
        callbackSize = measureCallback();
    }

    /**
     * Returns the library that the dynamic linker finds.
     *
     * @throws WeftException if there is none, or its release is not supported
     */
    public static synchronized Library load() {
        if (loaded == null) {
            loaded = new Library(openRestrained());
        }
        return loaded;
    }

    MemorySegment function(String name) {
        return symbols.find(name).orElseThrow(() -> unsupported("it lacks " + name));
    }

    /** Calls a function by name, off the data path. */
    long call(String name, long... arguments) {
        long[] six = Arrays.copyOf(arguments, 6);
        return Calls.call(function(name), six[0], six[1], six[2], six[3], six[4], six[5]);
    }

    /** Calls a function that returns a status, and throws unless that is OK. */
    void require(String name, long... arguments) {
        int code = (byte) call(name, arguments);
        if (code != Layout.OK) {
            throw new WeftException(status(code, name));
        }
    }

    /** As {@link #require}, for a function that stores a pointer through one more argument, and returns that. */
    long create(String name, long... arguments) {
        try (Scratch scratch = new Scratch()) {
            long[] all = Arrays.copyOf(arguments, arguments.length + 1);
            long result = scratch.room(Long.BYTES);
            all[arguments.length] = result;
            require(name, all);
            return Memory.getLong(result);
        }
    }

    Status status(int code, String action) {
        return Status.ofCode(code < 0 ? code : Status.IO_ERROR.code())
                .withDetail("libuct: " + action + ": " + Calls.string(call("ucs_status_string", code)));
    }

    /** Adds two callbacks to a queue that is never run, and sees where the second one lands. */
    private int measureCallback() {
        long fast = 1;
        long marker = 0x5765_6674_0000L;
        try (Scratch scratch = new Scratch()) {
            long queue = scratch.room();
            require("ucs_callbackq_init", queue);
            int first = (int) call("ucs_callbackq_add", queue, marker, 0, fast);
            int second = (int) call("ucs_callbackq_add", queue, marker + 1, 0, fast);
            int size = Long.BYTES;
            while (size < Layout.ROOM && Memory.getLong(queue + size) != marker + 1) {
                size += Long.BYTES;
            }
            boolean understood = size < Layout.ROOM && Memory.getLong(queue) == marker;
            call("ucs_callbackq_remove", queue, second);
            call("ucs_callbackq_remove", queue, first);
            call("ucs_callbackq_cleanup", queue);
            if (!understood) {
                throw unsupported("its callback queue has an unknown layout");
            }
            return size;
        }
    }

    private static WeftException unsupported(String why) {
        return new WeftException(Status.UNSUPPORTED.withDetail(
                "this release of " + FILE + " is not supported, because " + why + "; use UCX 1.13 to 1.22"));
    }

    private static SymbolLookup openRestrained() {
        Map<String, @Nullable String> before = new HashMap<>();
        RESTRAINTS.forEach((name, value) -> before.put(name, exchangeVariable(name, value)));
        try {
            return SymbolLookup.libraryLookup(FILE, Arena.global());
        } catch (IllegalArgumentException missing) {
            throw new WeftException(Status.NO_DEVICE.withDetail(
                    FILE + " cannot be loaded; install native UCX, or add its lib directory to LD_LIBRARY_PATH"));
        } finally {
            before.forEach(Library::exchangeVariable);
        }
    }

    /** Changes the C library's environment, and returns what it held. */
    private static @Nullable String exchangeVariable(String name, @Nullable String value) {
        try (Scratch scratch = new Scratch()) {
            long key = scratch.string(name);
            long found = Calls.call(Calls.libc("getenv"), key, 0, 0);
            String earlier = found == 0 ? null : Calls.string(found);
            if (value == null) {
                Calls.call(Calls.libc("unsetenv"), key, 0, 0);
            } else {
                Calls.call(Calls.libc("setenv"), key, scratch.string(value), 1);
            }
            return earlier;
        }
    }
}
