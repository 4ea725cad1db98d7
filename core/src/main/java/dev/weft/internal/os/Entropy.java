package dev.weft.internal.os;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.security.SecureRandom;

/** Unguessable numbers from the kernel, without the start-up cost of the JDK's security providers. */
public final class Entropy {
    private static final int GRND_NONBLOCK = 1;

    private Entropy() {}

    public static long nextLong() {
        try (Scratch scratch = Scratch.of(Long.BYTES)) {
            int length = SystemCall.GETRANDOM.call(scratch.address(), Long.BYTES, GRND_NONBLOCK, 0, 0);
            return length == Long.BYTES ? Memory.getLong(scratch.address()) : new SecureRandom().nextLong();
        }
    }
}
