package dev.weft.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Says why the first block of a request cannot be served.
 *
 * <pre>
 * request id:8  reason in UTF-8
 * </pre>
 */
record ErrorReply(long requestId, String reason) {
    static final int MESSAGE_ID = 3;

    private static final int MAX_REASON_BYTES = 1024;

    /** Reads a peer's error reply, or throws {@link IllegalArgumentException}. The reason is safe to log. */
    static ErrorReply decode(MemorySegment header) {
        ByteBuffer in = header.asByteBuffer();
        if (in.remaining() < Long.BYTES) {
            throw new IllegalArgumentException("a refusal cannot have " + in.remaining() + " bytes");
        }
        return new ErrorReply(in.getLong(), UTF_8.decode(in).toString().replaceAll("\\p{Cc}", "?"));
    }

    MemorySegment encode() {
        byte[] text = reason.getBytes(UTF_8);
        int length = Math.min(text.length, MAX_REASON_BYTES);
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES + length);
        return MemorySegment.ofBuffer(
                out.putLong(requestId).put(text, 0, length).flip());
    }
}
