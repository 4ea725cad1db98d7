package dev.weft.cli.run;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.cli.Failure;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** On Linux, makes this process the parent of those that a dead rank leaves behind. They could not be found otherwise. */
final class Orphans {
    private static final boolean CAN_ADOPT = System.getProperty("os.name", "").equals("Linux");
    private static final int PR_SET_CHILD_SUBREAPER = 36;
    private static final int WNOHANG = 1;

    private Orphans() {}

    /** Adopts them from now on. */
    static void adopt() {
        if (CAN_ADOPT) {
            call(
                    downcall(
                            "prctl", FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG), Linker.Option.firstVariadicArg(1)),
                    PR_SET_CHILD_SUBREAPER,
                    1L);
        }
    }

    /** Removes an adopted process if it has ended. The JDK does so only for those that it has started. */
    static void reap(ProcessHandle orphan) {
        if (CAN_ADOPT) {
            call(
                    downcall("waitpid", FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS, JAVA_INT)),
                    (int) orphan.pid(),
                    MemorySegment.NULL,
                    WNOHANG);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle downcall(String function, FunctionDescriptor descriptor, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(function), descriptor, options);
    }

    private static void call(MethodHandle function, Object... arguments) {
        try {
            function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new Failure("cannot call the C library: " + e, e);
        }
    }
}
