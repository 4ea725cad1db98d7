package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.SegmentList;
import dev.weft.cli.Failure;
import java.lang.foreign.MemorySegment;

/** A message's buffer, whole or in pieces, and the pattern that {@code --verify} puts in it. */
final class Payload {
    static final long ALIGNMENT = 4096;

    final MemorySegment memory;
    final SegmentList pieces = new SegmentList();

    /** Lays a message out over {@link #span} bytes. */
    Payload(MemorySegment memory, Parameters parameters, boolean inPieces) {
        this.memory = memory;
        if (!inPieces) {
            pieces.add(memory, 0, parameters.length());
            return;
        }
        long offset = 0;
        for (long size : parameters.sizes) {
            pieces.add(memory, offset, size);
            offset += parameters.stride == 0 ? size : parameters.stride;
        }
    }

    static long span(Parameters parameters) {
        return parameters.stride == 0 ? parameters.length() : parameters.stride * parameters.sizes.size();
    }

    void fill(long message) {
        long position = 0;
        for (int piece = 0; piece < pieces.count(); piece++) {
            long end = pieces.offset(piece) + pieces.length(piece);
            for (long offset = pieces.offset(piece); offset < end; offset++) {
                memory.set(JAVA_BYTE, offset, pattern(message, position++));
            }
        }
    }

    /** Throws unless the buffer holds this message, of which {@code length} bytes were said to have arrived. */
    void check(long message, long length) {
        if (length != pieces.byteSize()) {
            throw new Failure("message " + message + " has " + length + " bytes instead of " + pieces.byteSize());
        }
        long position = 0;
        for (int piece = 0; piece < pieces.count(); piece++) {
            long end = pieces.offset(piece) + pieces.length(piece);
            for (long offset = pieces.offset(piece); offset < end; offset++, position++) {
                byte found = memory.get(JAVA_BYTE, offset);
                if (found != pattern(message, position)) {
                    throw new Failure(String.format(
                            "byte %d of message %d is 0x%02x instead of 0x%02x",
                            position, message, found, pattern(message, position)));
                }
            }
        }
    }

    /** A hash of position and message, so that a shifted, stale or repeated fragment shows. */
    static byte pattern(long message, long position) {
        long mixed = (position + (message >>> Byte.SIZE) * 0x2545F491L + 1) * 0x9E3779B97F4A7C15L;
        return (byte) ((((mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L) >>> 56) + message);
    }
}
