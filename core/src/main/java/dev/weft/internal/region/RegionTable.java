package dev.weft.internal.region;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.memory.Registrations;
import dev.weft.internal.memory.shared.OwnedMemory;
import dev.weft.internal.request.Requests;
import dev.weft.internal.util.RangeIndex;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One context's regions by their published addresses, for any thread. UCX's frames name memory by address alone, so the
 * address is the secret: it is drawn at random from the range above every real one.
 */
public final class RegionTable {
    /** The largest page of any kernel. A device needs the real and the published address at the same offset in a page. */
    private static final long PAGE = 64 * 1024;

    public static final long FIRST_RANDOM = 1L << 60;
    private static final int MOST_DRAWS = 64;

    /** How many closed regions are remembered, so that a late access to one is not taken for a guess. */
    private static final int MOST_REMEMBERED = 65_536;

    /** The regions that peers on this host can map and read, by their real addresses. */
    public final Registrations shared = new Registrations();

    // Real addresses can overlap, so each kind of access has an index of the published regions that allow it.
    private final RangeIndex<LocalRegion> readable = new RangeIndex<>();
    private final RangeIndex<LocalRegion> writable = new RangeIndex<>();
    private final RangeIndex<LocalRegion> atomic = new RangeIndex<>();

    private final RangeIndex<Boolean> recentlyClosed = new RangeIndex<>();
    private final ArrayDeque<RangeIndex.Range<Boolean>> closedInOrder = new ArrayDeque<>();

    /** The regions that closing the context has to close. One that holds nothing joins only when it is published. */
    private final Set<LocalRegion> open = new HashSet<>();

    /** The devices. They get only memory whose life Weft controls, and what was registered as unsafe. */
    private final List<MemoryDomain> domains;

    private final LongSupplier secrets;
    private boolean closed;

    /** @param secrets gives numbers that no peer can predict */
    public RegionTable(List<MemoryDomain> domains, LongSupplier secrets) {
        this.domains = domains;
        this.secrets = secrets;
    }

    /** Takes over allocated memory, which is freed if the user lets go of it without ever having shown it to a peer. */
    public Region adoptAllocated(OwnedMemory owned, Access access) {
        LocalRegion region = adopt(owned, access);
        // The reference is weak, so that waiting for this keeps no unreachable context alive.
        WeakReference<LocalRegion> reference = new WeakReference<>(region);
        return new DefaultRegion(region, owned.share(() -> {
            LocalRegion forgotten = reference.get();
            if (forgotten != null) {
                forgotten.close();
            }
        }));
    }

    public Region adoptMapped(OwnedMemory owned, Access access) {
        return new DefaultRegion(adopt(owned, access), owned.memory());
    }

    private LocalRegion adopt(OwnedMemory owned, Access access) {
        try {
            return pin(create(owned.memory(), randomAddress(owned.memory()), access, owned));
        } catch (RuntimeException refused) {
            owned.close();
            throw refused;
        }
    }

    public Region register(MemorySegment memory, Access access) {
        return new DefaultRegion(create(memory, randomAddress(memory), access, null), memory);
    }

    public Region registerAtRealAddress(MemorySegment memory, Access access) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("a heap segment has no address; use register instead");
        }
        Region region = new DefaultRegion(pin(create(memory, memory.address(), access, null)), memory);
        // Peers may learn a real address without this object's help.
        region.address();
        return region;
    }

    /** Has one worker count the accesses to a region that it serves. */
    public void count(Region region, Requests worker, LocalRegion.Counts counts) {
        if (!(region instanceof DefaultRegion own)) {
            throw new IllegalArgumentException("the region was not made by a Weft context");
        }
        own.local.countIn(this, worker, counts);
    }

    public void close() {
        List<LocalRegion> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(open);
        }
        all.forEach(LocalRegion::close);
    }

    /** Returns a region that holds this range and allows this one kind of access, or null. */
    public @Nullable LocalRegion find(long address, long length, Access access) {
        return (access == Access.READ ? readable : access == Access.WRITE ? writable : atomic).find(address, length);
    }

    /** Tells whether some region holds this range, whatever it allows. */
    public boolean holds(long address, long length) {
        return readable.find(address, length) != null
                || writable.find(address, length) != null
                || atomic.find(address, length) != null;
    }

    /** Tells whether a region at this address has been closed lately. */
    public boolean wasClosedAt(long address) {
        return recentlyClosed.find(address, 0) != null;
    }

    synchronized void publish(LocalRegion region) {
        if (!closed) {
            open.add(region);
            indexesOf(region).forEach(index -> index.add(region.range));
        }
    }

    synchronized void remove(LocalRegion region, boolean published) {
        open.remove(region);
        if (published) {
            closedInOrder.add(
                    new RangeIndex.Range<>(region.address(), region.memory().byteSize(), true));
            recentlyClosed.add(closedInOrder.getLast());
            if (closedInOrder.size() > MOST_REMEMBERED) {
                recentlyClosed.remove(closedInOrder.remove());
            }
            indexesOf(region).forEach(index -> index.remove(region.range));
        }
    }

    private List<RangeIndex<LocalRegion>> indexesOf(LocalRegion region) {
        List<RangeIndex<LocalRegion>> indexes = new ArrayList<>();
        if (region.access().allows(Access.READ)) {
            indexes.add(readable);
        }
        if (region.access().allows(Access.WRITE)) {
            indexes.add(writable);
        }
        if (region.access().allows(Access.ATOMIC)) {
            indexes.add(atomic);
        }
        return indexes;
    }

    private LocalRegion create(MemorySegment memory, long address, Access access, @Nullable OwnedMemory owned) {
        requireOpen();
        if (memory.isReadOnly() && !Access.READ.allows(access)) {
            throw new IllegalArgumentException("a read-only segment allows only Access.READ, not " + access);
        }
        if (memory.isMapped() && access.allows(Access.ATOMIC)) {
            throw new IllegalArgumentException(
                    "a mapped file cannot allow Access.ATOMIC, because the JVM would crash if the file shrank");
        }
        return new LocalRegion(this, memory, address, Objects.requireNonNull(access, "access"), owned);
    }

    private LocalRegion pin(LocalRegion region) {
        synchronized (this) {
            requireOpen();
            open.add(region);
        }
        return region.pin(domains);
    }

    private synchronized void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the context is closed");
        }
    }

    /** Keeps the place within a page, so that what is aligned for a peer is aligned here. */
    private long randomAddress(MemorySegment memory) {
        long length = memory.byteSize();
        long choices = Long.MAX_VALUE - FIRST_RANDOM - PAGE - length;
        for (int draw = 0; draw < MOST_DRAWS && choices > 0; draw++) {
            long page = FIRST_RANDOM + (Long.remainderUnsigned(secrets.getAsLong(), choices) & -PAGE);
            long start = page + (memory.address() & (PAGE - 1));
            if (!isTaken(start) && !isTaken(start + length)) {
                return start;
            }
        }
        throw new WeftException(Status.LIMIT_EXCEEDED.withDetail(
                "there is no address range left for a region of " + length + " bytes"));
    }

    private boolean isTaken(long address) {
        return holds(address, 0) || wasClosedAt(address);
    }
}
