package org.openucx.jucx;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Converts between direct buffers and raw addresses. */
public class UcxUtils {
    private UcxUtils() {}

    /** Returns a big-endian buffer over raw memory, which the caller must keep valid. */
    @SuppressWarnings("restricted")
    public static ByteBuffer getByteBufferView(long address, long length) {
        return MemorySegment.ofAddress(address).reinterpret(length).asByteBuffer();
    }

    /** Returns the address of the byte at a direct buffer's position. */
    public static long getAddress(ByteBuffer buffer) {
        if (!buffer.isDirect()) {
            throw new UcxException("a heap buffer has no address; use ByteBuffer.allocateDirect");
        }
        return MemorySegment.ofBuffer(buffer).address();
    }
}
