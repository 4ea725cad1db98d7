package dev.weft.internal.protocol.remote;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.internal.transport.shared.OwnedMemory;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A {@link Region}. A worker brackets each access with {@link #enter()} and {@link #exit()}, and closing waits for it. */
public final class LocalRegion implements Region {
    private static final int CLOSED = Integer.MIN_VALUE;

    private final RegionTable table;
    private final MemorySegment memory;
    private final long address;
    private final Access access;
    private final @Nullable OwnedMemory owned;

    /** The accesses under way, with the sign bit set once it is closed. */
    private final AtomicInteger users = new AtomicInteger();

    private volatile boolean counted;
    private boolean keyTaken;

    LocalRegion(RegionTable table, MemorySegment memory, long address, Access access, @Nullable OwnedMemory owned) {
        this.table = table;
        this.memory = memory;
        this.address = address;
        this.access = access;
        this.owned = owned;
    }

    @Override
    public MemorySegment memory() {
        return memory;
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public Access access() {
        return access;
    }

    @Override
    public synchronized byte[] key() {
        keyTaken = true;
        byte[] ticket = owned == null || counted ? new byte[0] : owned.ticket();
        return RemoteKey.pack(new RemoteKey.Range(address, memory.byteSize(), access, ticket));
    }

    @Override
    public synchronized void close() {
        if (users.getAndUpdate(count -> count | CLOSED) < 0) {
            return;
        }
        table.remove(this);
        while (users.get() != CLOSED) {
            LockSupport.parkNanos(1_000);
        }
        if (owned != null) {
            owned.close();
        }
    }

    @Override
    public String toString() {
        return "region " + access + " of " + memory.byteSize() + " bytes at 0x" + Long.toHexString(address);
    }

    synchronized void markCounted(RegionTable expected) {
        if (table != expected) {
            throw new IllegalArgumentException("the region belongs to another context");
        }
        if (keyTaken && !counted) {
            throw new IllegalStateException("count a region before taking its key, which would let peers map it");
        }
        counted = true;
    }

    boolean isCounted() {
        return counted;
    }

    boolean isClosed() {
        return users.get() < 0;
    }

    boolean covers(long start, long length) {
        return start >= address && length <= memory.byteSize() - (start - address);
    }

    /** Returns false, and needs no exit, if the region is closed. */
    boolean enter() {
        if (users.getAndIncrement() >= 0) {
            return true;
        }
        exit();
        return false;
    }

    void exit() {
        users.decrementAndGet();
    }
}
