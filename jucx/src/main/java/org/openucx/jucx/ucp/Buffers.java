package org.openucx.jucx.ucp;

import dev.weft.SegmentList;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxParams;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/** JUCX's ways to name memory, as segments. */
final class Buffers {
    /** The address space, in which a raw address is an offset. */
    @SuppressWarnings("restricted")
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final long LONGEST_COPY = 1 << 20;

    private Buffers() {}

    /** Returns the segment in which this address is an offset, having checked what can be checked. */
    static MemorySegment around(long address, long length) {
        if ((address | length | address + length) < 0 || (address == 0 && length != 0)) {
            throw Errors.invalid("there is no memory of " + length + " bytes at 0x" + Long.toHexString(address));
        }
        return ALL;
    }

    /** The address of an empty range may be anything. */
    static MemorySegment of(long address, long length) {
        return length == 0 ? MemorySegment.NULL : around(address, length).asSlice(address, length);
    }

    static MemorySegment of(ByteBuffer buffer) {
        if (!buffer.isDirect()) {
            throw new UcxException("the buffer must be direct; use ByteBuffer.allocateDirect");
        }
        return MemorySegment.ofBuffer(buffer);
    }

    static SegmentList of(long[] addresses, long[] lengths) {
        UcxParams.checkArraySizes(addresses, lengths);
        SegmentList list = new SegmentList();
        for (int index = 0; index < addresses.length; index++) {
            list.add(around(addresses[index], lengths[index]), addresses[index], lengths[index]);
        }
        return list;
    }

    /** Copies the start of a segment in pieces, because no safepoint can happen during one copy. */
    static void copy(MemorySegment source, MemorySegment target, long offset, long length) {
        for (long done = 0, piece; done < length; done += piece) {
            piece = Math.min(length - done, LONGEST_COPY);
            MemorySegment.copy(source, done, target, offset + done, piece);
        }
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
    }

    /** Reads an address or a key. JUCX hands UCX only a pointer, so the buffer's limit does not count. */
    static byte[] packed(ByteBuffer buffer, int start, int longest) {
        byte[] bytes = new byte[Math.min(buffer.capacity() - start, longest)];
        buffer.duplicate().clear().get(start, bytes);
        return bytes;
    }

    static void requireHost(@Nullable UcpRequestParams params) {
        if (params != null) {
            requireHost(params.memoryType);
        }
    }

    static void requireHost(int memoryType) {
        if (memoryType != MEMORY_TYPE.UCS_MEMORY_TYPE_HOST && memoryType != MEMORY_TYPE.UCS_MEMORY_TYPE_UNKNOWN) {
            throw Errors.unsupported("memory type " + memoryType + " is a device's; Weft reaches only host memory");
        }
    }
}
