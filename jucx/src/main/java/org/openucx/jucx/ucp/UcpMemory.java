package org.openucx.jucx.ucp;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.Status;
import java.io.Closeable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.UcxNativeStruct;
import org.openucx.jucx.ucs.UcsConstants.MEMORY_TYPE;

/** Memory that peers reach by its real address. */
public class UcpMemory extends UcxNativeStruct implements Closeable {
    private static final long PAGE = 4096;

    private final UcpContext owner;
    private final long address;
    private final long length;
    private final @Nullable Arena allocation;

    /** Null once deregistered, so that the registered buffer can be garbage-collected. */
    private @Nullable Region region;

    /** A null access registers an empty range, so that peers get a key but can reach nothing. */
    UcpMemory(UcpContext owner, MemorySegment memory, @Nullable Access access, @Nullable Arena allocation) {
        this.owner = owner;
        this.allocation = allocation;
        address = memory.address();
        length = memory.byteSize();
        region = Errors.translating(() -> access == null
                ? owner.context.registerUnsafe(memory.asSlice(0, 0), Access.READ)
                : owner.context.registerUnsafe(memory, access));
        setNativeId(Ids.next());
        owner.mappings.add(this);
    }

    static UcpMemory allocate(UcpContext owner, long length, @Nullable Access access) {
        Arena arena = Arena.ofShared();
        try {
            return new UcpMemory(owner, arena.allocate(length, PAGE), access, arena);
        } catch (OutOfMemoryError exhausted) {
            arena.close();
            throw Errors.of(Status.NO_MEMORY.withDetail("cannot allocate " + length + " bytes"));
        } catch (RuntimeException thrown) {
            arena.close();
            throw Errors.translate(thrown);
        }
    }

    static UcxException noExportedKeys() {
        return Errors.unsupported("Weft has no exported keys; use getRemoteKeyBuffer");
    }

    /** Returns the address of the first byte, here and for peers. */
    public long getAddress() {
        return address;
    }

    /** Returns the length in bytes. */
    public long getLength() {
        return length;
    }

    /** Returns the type of host memory. */
    public int getMemType() {
        return MEMORY_TYPE.UCS_MEMORY_TYPE_HOST;
    }

    /** Returns a new direct buffer with the key that peers unpack. */
    public synchronized ByteBuffer getRemoteKeyBuffer() {
        if (region == null) {
            throw Errors.invalid("the memory has been deregistered");
        }
        return Buffers.direct(region.key());
    }

    /** Unsupported. */
    public ByteBuffer getExportedMkeyBuffer() {
        throw noExportedKeys();
    }

    /** Ends remote access, and frees the memory if the context allocated it. Doing so twice is harmless. */
    public synchronized void deregister() {
        if (region == null) {
            return;
        }
        region.close();
        region = null;
        owner.mappings.remove(this);
        setNativeId(null);
        if (allocation != null) {
            allocation.close();
        }
    }

    /** Calls {@link #deregister()}. */
    @Override
    public void close() {
        deregister();
    }
}
