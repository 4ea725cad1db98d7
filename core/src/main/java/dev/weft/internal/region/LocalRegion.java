package dev.weft.internal.region;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.memory.shared.OwnedMemory;
import dev.weft.internal.request.DefaultCounter;
import dev.weft.internal.request.Requests;
import dev.weft.internal.util.RangeIndex;
import dev.weft.internal.wire.RemoteKey;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of a {@link Region}. A worker brackets each access that it serves with {@link #enter()} and {@link
 * #exit()}, and closing waits for those that are under way.
 */
public final class LocalRegion {
    private static final int CLOSED = Integer.MIN_VALUE;

    /** Where one worker counts the accesses that it serves. */
    public record Counts(DefaultCounter reads, DefaultCounter writes) {}

    final RangeIndex.Range<LocalRegion> range;

    private final RegionTable table;
    private final MemorySegment memory;
    private final long address;
    private final Access access;
    private final @Nullable OwnedMemory owned;
    private final Map<MemoryDomain, Registration> registrations = new HashMap<>();

    /** The accesses under way, with the sign bit set once it is closed. */
    private final AtomicInteger users = new AtomicInteger();

    private @Nullable Registration shared;
    /** By worker. It is replaced on each change, so that reading it takes no lock. */
    private volatile Map<Requests, Counts> counts = Map.of();

    /** The user's object, once the user has taken its key or address. */
    private volatile @Nullable Region handle;

    private boolean keyTaken;

    LocalRegion(RegionTable table, MemorySegment memory, long address, Access access, @Nullable OwnedMemory owned) {
        this.table = table;
        this.memory = memory;
        this.address = address;
        this.access = access;
        this.owned = owned;
        range = new RangeIndex.Range<>(address, memory.byteSize(), this);
    }

    public MemorySegment memory() {
        return memory;
    }

    public long address() {
        return address;
    }

    Access access() {
        return access;
    }

    /** Lets peers find it. It stays open even if the user drops it, since peers may still be using it. */
    synchronized void publish(Region shown) {
        if (handle == null && !isClosed()) {
            handle = shown;
            table.publish(this);
        }
    }

    /** Returns the user's object for a region that a peer has found. */
    public Region handle() {
        return Objects.requireNonNull(handle);
    }

    synchronized byte[] key() {
        keyTaken = true;
        boolean counted = !counts.isEmpty();
        byte[] locator = owned == null || counted ? new byte[0] : owned.locator();
        SortedMap<Integer, byte[]> parts = new TreeMap<>();
        if (!counted) {
            registrations.forEach((domain, registration) -> parts.put(domain.index(), registration.key()));
        }
        return RemoteKey.pack(parts, new RemoteKey.Range(address, memory.byteSize(), access, locator));
    }

    synchronized void close() {
        if (users.getAndUpdate(count -> count | CLOSED) < 0) {
            return;
        }
        table.remove(this, handle != null);
        counts = Map.of();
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

    /** Leaves out the address, which is all that a peer needs to use the region. */
    @Override
    public String toString() {
        return "region " + access + " of " + memory.byteSize() + " bytes";
    }

    /** Opens the memory to each device that can have it, and to the receivers of messages on this host. */
    synchronized LocalRegion pin(List<MemoryDomain> domains) {
        byte[] locator = owned == null ? new byte[0] : owned.locator();
        if (locator.length > 0 && access.allows(Access.READ) && !isClosed()) {
            shared = new SharedRegistration(memory, new RemoteKey.Range(address, memory.byteSize(), access, locator));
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

    synchronized void countIn(RegionTable expected, Requests worker, Counts both) {
        if (table != expected) {
            throw new IllegalArgumentException("the region belongs to another context");
        }
        if (keyTaken && counts.isEmpty()) {
            throw new IllegalStateException("count a region before taking its key, which would let peers map it");
        }
        Map<Requests, Counts> more = new HashMap<>(counts);
        more.put(worker, both);
        counts = more;
    }

    public @Nullable Counts countsOf(Requests worker) {
        return counts.get(worker);
    }

    public boolean isClosed() {
        return users.get() < 0;
    }

    /** Returns false, and needs no exit, if the region is closed. */
    public boolean enter() {
        if (users.getAndIncrement() >= 0) {
            return true;
        }
        exit();
        return false;
    }

    public void exit() {
        users.decrementAndGet();
    }
}
