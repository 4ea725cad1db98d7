package dev.weft.bench.peer;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Writes the messages of one direction, and checks those of the other. Every cache line holds a word that depends on
 * the message's number and on the position, so no line can stay in the reader's cache from an earlier message. The
 * word's lowest bit is a flag, which asks for an answer or marks one.
 */
final class Payload {
    /** Reaches another library's buffers by their addresses. */
    @SuppressWarnings("restricted")
    static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    static final int CACHE_LINE = 64;

    private final int size;
    private long written;
    private long checked;

    Payload(int size) {
        this.size = size;
    }

    void write(MemorySegment buffer, long offset, boolean flagged) {
        long first = firstWord(++written) | (flagged ? 1 : 0);
        // Outside the loop, since setting that up would take as long as sending a short message.
        buffer.set(JAVA_LONG_UNALIGNED, offset, first);
        for (int position = CACHE_LINE; position < size; position += CACHE_LINE) {
            buffer.set(JAVA_LONG_UNALIGNED, offset + position, first + position);
        }
    }

    /** Returns the flag of the next message, or throws if that is not what the buffer holds. */
    boolean check(MemorySegment buffer, long offset) {
        return check(buffer, offset, ++checked);
    }

    /** Checks the message with this number, of which the first is 1. */
    boolean check(MemorySegment buffer, long offset, long number) {
        long first = buffer.get(JAVA_LONG_UNALIGNED, offset);
        if ((first & ~1L) != firstWord(number)) {
            throw wrong(number, 0);
        }
        for (int position = CACHE_LINE; position < size; position += CACHE_LINE) {
            if (buffer.get(JAVA_LONG_UNALIGNED, offset + position) != first + position) {
                throw wrong(number, position);
            }
        }
        return (first & 1) != 0;
    }

    private static IllegalStateException wrong(long number, int position) {
        return new IllegalStateException("message " + number + " is wrong at byte " + position);
    }

    private static long firstWord(long number) {
        return number * 0x9E37_79B9_7F4A_7C16L;
    }
}
