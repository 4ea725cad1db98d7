package org.openucx.jucx.ucp;

import dev.weft.SegmentList;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxParams;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/** Converts JUCX's raw addresses and byte buffers to memory segments. */
final class Buffers {
    /** The address space, in which a raw address is an offset. */
    @SuppressWarnings("restricted")
    private static final MemorySegment ADDRESS_SPACE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final long MAX_COPY_BYTES = 1 << 20;

    private Buffers() {}

    /** Rejects an impossible range, and returns the segment in which the address is an offset. That avoids a slice. */
    static MemorySegment addressSpaceFor(long address, long length) {
        if ((address | length | address + length) < 0 || (address == 0 && length != 0)) {
            throw Errors.invalid("there is no memory of " + length + " bytes at 0x" + Long.toHexString(address));
        }
        return ADDRESS_SPACE;
    }

    /** Returns a segment for the range. The address of an empty range is not checked. */
    static MemorySegment of(long address, long length) {
        return length == 0
                ? MemorySegment.NULL
                : addressSpaceFor(address, length).asSlice(address, length);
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
            list.add(addressSpaceFor(addresses[index], lengths[index]), addresses[index], lengths[index]);
        }
        return list;
    }

    /** Copies the start of a segment in pieces, because no safepoint can happen during one copy. */
    static void copy(MemorySegment source, MemorySegment target, long offset, long length) {
        for (long done = 0, piece; done < length; done += piece) {
            piece = Math.min(length - done, MAX_COPY_BYTES);
            MemorySegment.copy(source, done, target, offset + done, piece);
        }
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
    }

    /** Reads a worker address or a remote key. JUCX passes UCX only a pointer, so the limit is ignored here too. */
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
