package dev.weft.internal.foreign;

import org.jspecify.annotations.Nullable;

/** The processor's architecture, for the few numbers and layouts that differ. */
public final class Machine {
    private static final String NAME = System.getProperty("os.arch", "");

    public static final boolean X86 = NAME.equals("amd64") || NAME.equals("x86_64");

    private Machine() {}

    /** Returns null unless Weft lacks this system's constants, so that a system call could do anything. */
    static @Nullable String whyUnknown() {
        String system = System.getProperty("os.name", "");
        return system.equals("Linux") && (X86 || NAME.equals("aarch64"))
                ? null
                : "native calls need Linux on x86-64 or aarch64, and this is " + system + " on " + NAME;
    }
}
