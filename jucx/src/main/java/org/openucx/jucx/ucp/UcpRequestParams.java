package org.openucx.jucx.ucp;

import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/** Options of one operation. */
public class UcpRequestParams {
    int memoryType = MEMORY_TYPE.UCS_MEMORY_TYPE_UNKNOWN;

    /** Starts with the memory type "unknown", which Weft takes for host memory. */
    public UcpRequestParams() {}

    /** Says what kind of memory the buffer is. */
    public UcpRequestParams setMemoryType(int memType) {
        memoryType = memType;
        return this;
    }

    /** Has no effect: local buffers need no registration. */
    public UcpRequestParams setMemoryHandle(UcpMemory memHandle) {
        return this;
    }
}
