package dev.weft.interop.peer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/** Bytes that both sides can make and check. Each depends on the seed and on its position. */
public record Payload(long length, long seed) {
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final AtomicLong SEEDS = new AtomicLong();

    /** Returns a payload unlike all earlier ones. */
    public static Payload of(long length) {
        return new Payload(length, SEEDS.addAndGet(2));
    }

    /** Returns the header that goes with this as an active message's data. */
    public Payload header(int headerLength) {
        return new Payload(headerLength, seed + 1);
    }

    /** Returns the bytes, on the heap for some payloads and off it for others. */
    public MemorySegment bytes() {
        return fill(allocate(), 0);
    }

    /** Returns a buffer for the bytes, in which every one is wrong. */
    public MemorySegment newBuffer() {
        return fill(allocate(), -1);
    }

    /** Asserts that the segment holds exactly these bytes. */
    public void assertIn(MemorySegment segment) {
        assertThat(segment.mismatch(fill(MemorySegment.ofArray(new byte[(int) length]), 0)))
                .as("the first wrong byte of %s", this)
                .isEqualTo(-1);
    }

    private MemorySegment allocate() {
        return seed % 3 == 0
                ? MemorySegment.ofArray(new byte[(int) length])
                : Arena.ofAuto().allocate(length);
    }

    // data.c has the same function.
    private MemorySegment fill(MemorySegment segment, int flipped) {
        byte[] bytes = new byte[(int) length];
        for (int position = 0; position < bytes.length; position++) {
            long mixed = ((seed << 32) + position + 1) * MULTIPLIER;
            bytes[position] = (byte) ((((mixed ^ (mixed >>> 29)) * MULTIPLIER) >>> 56) ^ flipped);
        }
        MemorySegment.copy(bytes, 0, segment, JAVA_BYTE, 0, bytes.length);
        return segment;
    }
}
