package dev.weft.internal.foreign;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Decides once whether this process calls Linux directly. If not, it is on the portable path: no class that makes a
 * downcall may be initialized, and nothing may read {@code /proc} or {@code /sys}.
 */
public final class NativeAccess {
    private static final String PORTABLE_PROPERTY = "dev.weft.portable";
    private static final @Nullable String UNWANTED = whyUnwanted();

    /** It is a constant, so that the compiler leaves the other path out. */
    public static final boolean AVAILABLE = UNWANTED == null && isGranted();

    private NativeAccess() {}

    /** Tells whether only a flag of the JVM stands in the way. */
    public static boolean isDenied() {
        return !AVAILABLE && UNWANTED == null;
    }

    /** Says why it is not available, and names any remedy. */
    public static String whyUnavailable() {
        Module module = NativeAccess.class.getModule();
        return UNWANTED != null
                ? UNWANTED
                : "the JVM denies native access; allow it with --enable-native-access="
                        + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
    }

    private static @Nullable String whyUnwanted() {
        if (Boolean.getBoolean(PORTABLE_PROPERTY)) {
            return "-D" + PORTABLE_PROPERTY + "=true turns native calls off";
        }
        return Machine.whyUnknown();
    }

    @SuppressWarnings("restricted")
    private static boolean isGranted() {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
            return true;
        } catch (IllegalCallerException denied) {
            return false;
        }
    }
}
