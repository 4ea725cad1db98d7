package dev.weft.uct.binding;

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
                Calls.functionAt(table + Layout.SEND_SHORT),
                Calls.functionAt(table + Layout.SEND_COPY),
                Calls.functionAt(table + Layout.PUT_SHORT),
                Calls.functionAt(table + Layout.PUT_COPY),
                Calls.functionAt(table + Layout.PUT_DIRECT),
                Calls.functionAt(table + Layout.GET_COPY),
                Calls.functionAt(table + Layout.GET_DIRECT),
                Calls.functionAt(table + Layout.FETCH),
                Calls.functionAt(table + Layout.COMPARE_AND_SWAP),
                Calls.functionAt(table + Layout.FENCE),
                Calls.functionAt(table + Layout.PENDING_ADD),
                Calls.functionAt(table + Layout.PENDING_PURGE),
                Calls.functionAt(table + Layout.FLUSH));
    }
}
