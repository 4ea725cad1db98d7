package dev.weft.cli.check;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.cli.Failure;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** The contents of every transfer. Each has a seed of its own, so that stale or misplaced bytes show. Tests extend it to damage them. */
class Bytes {
    void fill(MemorySegment target, long seed, String step) {
        target.copyFrom(generate(target.byteSize(), seed));
    }

    final void check(MemorySegment found, long seed) {
        MemorySegment expected = generate(found.byteSize(), seed);
        long offset = found.mismatch(expected);
        if (offset >= 0) {
            throw new Failure(String.format(
                    "wrong data: byte %d of %d is 0x%02x instead of 0x%02x",
                    offset, found.byteSize(), found.get(JAVA_BYTE, offset), expected.get(JAVA_BYTE, offset)));
        }
    }

    static void checkValue(String what, long found, long expected) {
        if (found != expected) {
            throw new Failure("wrong data: " + what + " is " + found + " instead of " + expected);
        }
    }

    private static MemorySegment generate(long length, long seed) {
        byte[] bytes = new byte[Math.toIntExact(length)];
        new SplittableRandom(seed).nextBytes(bytes);
        return MemorySegment.ofArray(bytes);
    }
}
