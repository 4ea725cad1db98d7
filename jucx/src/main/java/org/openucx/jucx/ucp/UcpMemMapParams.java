package org.openucx.jucx.ucp;

import dev.weft.Access;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxParams;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/** What {@link UcpContext#memoryMap} maps. */
public class UcpMemMapParams extends UcxParams {
    private static final long UNPROTECTED = -1;

    boolean allocates;

    private long address;
    private long length;
    private long protection = UNPROTECTED;
    private int memoryType;
    private boolean fixed;
    private boolean exported;

    /** Starts with nothing set. */
    public UcpMemMapParams() {}

    @Override
    public UcpMemMapParams clear() {
        super.clear();
        allocates = false;
        address = 0;
        length = 0;
        protection = UNPROTECTED;
        memoryType = MEMORY_TYPE.UCS_MEMORY_TYPE_HOST;
        fixed = false;
        exported = false;
        return this;
    }

    /** Sets where the caller's memory starts. An allocation ignores it. */
    public UcpMemMapParams setAddress(long address) {
        this.address = address;
        return this;
    }

    /** Returns what was set, or 0. */
    public long getAddress() {
        return address;
    }

    /** Sets the length in bytes. */
    public UcpMemMapParams setLength(long length) {
        this.length = length;
        return this;
    }

    /** Returns what was set, or 0. */
    public long getLength() {
        return length;
    }

    /** Asks for new, zeroed memory, which deregistering frees. */
    public UcpMemMapParams allocate() {
        allocates = true;
        return this;
    }

    /** Has no effect: mapping pins no pages. */
    public UcpMemMapParams nonBlocking() {
        return this;
    }

    /** Unsupported: mapping fails, since Weft cannot allocate at a given address. */
    public UcpMemMapParams fixed() {
        fixed = true;
        return this;
    }

    /** Limits what peers may do, with the {@code UCP_MEM_MAP_PROT} flags of {@link UcpConstants}. */
    public UcpMemMapParams setProtection(long protection) {
        this.protection = protection;
        return this;
    }

    /** Says what kind of memory it is. */
    public UcpMemMapParams setMemoryType(int memoryType) {
        this.memoryType = memoryType;
        return this;
    }

    /** Unsupported: mapping fails. */
    public UcpMemMapParams setExportedMemh(long expMemh) {
        exported = true;
        return this;
    }

    void check() {
        Buffers.requireHost(memoryType);
        if (exported) {
            throw UcpMemory.noExportedKeys();
        }
        if (fixed) {
            throw Errors.unsupported(
                    "Weft cannot allocate at a fixed address; map the memory yourself, and register it");
        }
    }

    /** Returns null if peers may do nothing. */
    @Nullable
    Access access() {
        boolean read = (protection & UcpConstants.UCP_MEM_MAP_PROT_REMOTE_READ) != 0;
        boolean write = (protection & UcpConstants.UCP_MEM_MAP_PROT_REMOTE_WRITE) != 0;
        if (read) {
            return write ? Access.ALL : Access.READ;
        }
        return write ? Access.WRITE : null;
    }
}
