package dev.weft.internal.io;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A few bytes that a channel has not taken yet. They are on the heap, so that they belong to no worker. */
public final class PendingOutput {
    private static final byte[] NOTHING = {};

    private byte[] bytes = NOTHING;

    public void add(byte[] more) {
        bytes = ByteBuffer.allocate(bytes.length + more.length)
                .put(bytes)
                .put(more)
                .array();
    }

    public boolean isEmpty() {
        return bytes.length == 0;
    }

    public byte[] bytes() {
        return bytes;
    }

    /** Writes what it can. An error only drops the bytes: a read reports it, after the input that came first. */
    public void writeTo(ByteChannel channel) {
        if (bytes.length > 0) {
            try (Scratch copy = Scratch.of(bytes.length)) {
                Memory.putBytes(copy.address(), bytes);
                long count = channel.write(copy.address(), bytes.length);
                bytes = count < 0 ? NOTHING : Arrays.copyOfRange(bytes, (int) count, bytes.length);
            }
        }
    }
}
