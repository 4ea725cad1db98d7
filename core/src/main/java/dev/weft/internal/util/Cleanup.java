package dev.weft.internal.util;

import java.lang.ref.Cleaner;

/** Gives back what the collector cannot see, once its owner is unreachable and has not been closed. */
public final class Cleanup {
    private static final Cleaner CLEANER = Cleaner.create();

    private Cleanup() {}

    /** Has an action run once: when it is asked to, or else after its owner. It must not refer to the owner. */
    public static Cleaner.Cleanable register(Object owner, Runnable action) {
        return CLEANER.register(owner, action);
    }
}
