package dev.weft.uct.binding;

import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;

/** The functions that an interface's table holds for its endpoints. */
record Operations(
        MemorySegment sendShort,
        MemorySegment sendCopy,
        MemorySegment putShort,
        MemorySegment putCopy,
        MemorySegment putDirect,
        MemorySegment getCopy,
        MemorySegment getDirect,
        MemorySegment fetch,
        MemorySegment compareAndSwap,
        MemorySegment fence,
        MemorySegment addPending,
        MemorySegment purgePending,
        MemorySegment flush) {
    static Operations read(long table) {
        return new Operations(
                function(table, Layout.SEND_SHORT),
                function(table, Layout.SEND_COPY),
                function(table, Layout.PUT_SHORT),
                function(table, Layout.PUT_COPY),
                function(table, Layout.PUT_DIRECT),
                function(table, Layout.GET_COPY),
                function(table, Layout.GET_DIRECT),
                function(table, Layout.FETCH),
                function(table, Layout.COMPARE_AND_SWAP),
                function(table, Layout.FENCE),
                function(table, Layout.PENDING_ADD),
                function(table, Layout.PENDING_PURGE),
                function(table, Layout.FLUSH));
    }

    static MemorySegment function(long table, int offset) {
        return MemorySegment.ofAddress(Memory.getLong(table + offset));
    }
}
