package dev.weft.internal.protocol.remote;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.internal.transport.MemoryDomain;
import dev.weft.internal.transport.Registration;
import dev.weft.internal.transport.shared.OwnedMemory;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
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
    private final Map<MemoryDomain, Registration> registrations = new HashMap<>();

    /** The accesses under way, with the sign bit set once it is closed. */
    private final AtomicInteger users = new AtomicInteger();

    private @Nullable Registration shared;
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
        SortedMap<Integer, byte[]> parts = new TreeMap<>();
        if (!counted) {
            registrations.forEach((domain, registration) -> parts.put(domain.index(), registration.key()));
        }
        return RemoteKey.pack(parts, new RemoteKey.Range(address, memory.byteSize(), access, ticket));
    }

    @Override
    public synchronized void close() {
        if (users.getAndUpdate(count -> count | CLOSED) < 0) {
            return;
        }
        table.remove(this);
        if (shared != null) {
            table.shared.remove(shared);
        }
        registrations.forEach(MemoryDomain::withdraw);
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

    /** Opens the memory to each device that can have it, and to the receivers of messages on this host. */
    synchronized LocalRegion pin(List<MemoryDomain> domains) {
        byte[] ticket = owned == null ? new byte[0] : owned.ticket();
        if (ticket.length > 0 && access.allows(Access.READ) && !isClosed()) {
            shared = new SharedRegistration(memory, new RemoteKey.Range(address, memory.byteSize(), access, ticket));
            table.shared.add(shared);
        }
        for (MemoryDomain domain : domains) {
            Registration registration = isClosed() ? null : domain.register(memory, address, access);
            if (registration != null) {
                registrations.put(domain, registration);
            }
        }
        return this;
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
