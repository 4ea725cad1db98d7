package dev.weft.internal.worker;

import java.lang.foreign.MemorySegment;

/** Turns a JVM's refusal of native access into an error that names the remedy, before any class fails to initialise. */
final class NativeAccess {
    private NativeAccess() {}

    @SuppressWarnings("restricted")
    static void check() {
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException denied) {
            Module module = NativeAccess.class.getModule();
            throw new IllegalCallerException(
                    "Weft needs the JVM flag --enable-native-access="
                            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
                    denied);
        }
    }
}
