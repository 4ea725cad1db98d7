package dev.weft.internal.foreign;

import dev.weft.Status;
import dev.weft.WeftException;

/** The processor's architecture, for the few numbers and layouts that differ. */
public final class Machine {
    private static final String NAME = System.getProperty("os.arch", "");

    public static final boolean X86 = NAME.equals("amd64") || NAME.equals("x86_64");

    private Machine() {}

    /** Throws on a system whose constants Weft does not know, where a system call could do anything. */
    public static void check() {
        String system = System.getProperty("os.name", "");
        if (!system.equals("Linux") || !(X86 || NAME.equals("aarch64"))) {
            throw new WeftException(Status.UNSUPPORTED.withDetail(
                    "Weft runs on Linux on x86-64 or aarch64, not " + system + " on " + NAME));
        }
    }
}
