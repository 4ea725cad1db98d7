package dev.weft.fuzz;

import dev.weft.internal.memory.shared.ProcessMemory;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.RemoteKey;
import java.util.Arrays;

/** Remote keys, and the tickets in them. No locator that the fuzzer invents may map anything. */
public final class KeyTarget {
    private static final int PROCESS = (int) ProcessHandle.current().pid();

    private KeyTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        RemoteKey.Range range;
        try {
            range = RemoteKey.parse(bytes).range();
        } catch (MalformedException refused) {
            return;
        }
        if (range != null) {
            Check.that(range.address() + range.length() >= range.address(), "a range does not wrap");
            RemoteKey.Range again = RemoteKey.parse(RemoteKey.pack(range)).range();
            Check.that(again.address() == range.address() && again.length() == range.length(), "a range survives");
            Check.that(again.access().equals(range.access()), "permissions survive");
            Check.that(Arrays.equals(again.locator(), range.locator()), "a locator survives");
            Check.that(
                    new ProcessMemory(PROCESS).attach(range.locator(), range.length(), true) == null, "nothing maps");
        }
    }
}
