package dev.weft.internal.protocol.remote;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.MemoryDomain;
import dev.weft.internal.transport.Registrations;
import dev.weft.internal.transport.shared.OwnedMemory;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One context's regions by their published addresses, for any thread. An address is invented, far above every real one,
 * and never used twice in a process, so a stale access finds nothing.
 */
public final class RegionTable {
    /** The largest page of any kernel: a device needs both addresses at the same place within one. */
    private static final long PAGE = 64 * 1024;

    /** Left free after each region, so that an overrun reads as "out of bounds" and hits no neighbour. */
    private static final long GAP = 1L << 20;

    private static final long FIRST_INVENTED = 1L << 60;

    /** The random start keeps a key from naming another process's region by accident. */
    private static final AtomicLong NEXT_ADDRESS =
            new AtomicLong(FIRST_INVENTED + (new SplittableRandom().nextLong(FIRST_INVENTED) & -PAGE));

    /** Sorted by address and replaced on each change, so that a lookup takes no lock and allocates nothing. */
    private volatile LocalRegion[] regions = new LocalRegion[0];

    /** Those that peers on this host can map and read, by their real addresses. */
    public final Registrations shared = new Registrations();

    private boolean closed;

    /** The devices. They get only memory whose life Weft controls, and what was registered as unsafe. */
    private final List<MemoryDomain> domains;

    public RegionTable(List<MemoryDomain> domains) {
        this.domains = domains;
    }

    public Region adopt(OwnedMemory owned, Access access) {
        try {
            return add(owned.memory(), invent(owned.memory()), access, owned).pin(domains);
        } catch (RuntimeException refused) {
            owned.close();
            throw refused;
        }
    }

    public Region register(MemorySegment memory, Access access) {
        return add(memory, invent(memory), access, null);
    }

    public Region registerAtRealAddress(MemorySegment memory, Access access) {
        if (!memory.isNative()) {
            throw new IllegalArgumentException("a heap segment has no address; use register instead");
        }
        return add(memory, memory.address(), access, null).pin(domains);
    }

    public void close() {
        LocalRegion[] open;
        synchronized (this) {
            closed = true;
            open = regions;
            regions = new LocalRegion[0];
        }
        for (LocalRegion region : open) {
            region.close();
        }
    }

    /** Returns the region that allows this access, or else the one that explains why not, or null. */
    @Nullable
    LocalRegion find(long address, long length, Access access) {
        LocalRegion[] sorted = regions;
        LocalRegion nearest = null;
        // Only real addresses can overlap, so only among them is there a second candidate.
        for (int index = after(sorted, address) - 1; index >= 0; index--) {
            LocalRegion region = sorted[index];
            if (region.covers(address, length)) {
                if (region.access().allows(access)) {
                    return region;
                }
                nearest = region;
            } else if (nearest == null
                    && address - region.address() - region.memory().byteSize() < GAP / 2) {
                nearest = region;
            }
            if (address >= FIRST_INVENTED) {
                break;
            }
        }
        return nearest;
    }

    synchronized void remove(LocalRegion region) {
        LocalRegion[] old = regions;
        for (int index = after(old, region.address()) - 1; index >= 0; index--) {
            if (old[index] == region) {
                LocalRegion[] fewer = Arrays.copyOf(old, old.length - 1);
                System.arraycopy(old, index + 1, fewer, index, fewer.length - index);
                regions = fewer;
                return;
            }
        }
    }

    private synchronized LocalRegion add(
            MemorySegment memory, long address, Access access, @Nullable OwnedMemory owned) {
        if (closed) {
            throw new IllegalStateException("the context is closed");
        }
        if (memory.isReadOnly() && !Access.READ.allows(access)) {
            throw new IllegalArgumentException("a read-only segment allows only Access.READ, not " + access);
        }
        if (memory.isMapped() && access.allows(Access.ATOMIC)) {
            throw new IllegalArgumentException(
                    "a mapped file cannot allow Access.ATOMIC, because the JVM would crash if the file shrank");
        }
        LocalRegion region = new LocalRegion(this, memory, address, Objects.requireNonNull(access, "access"), owned);
        LocalRegion[] old = regions;
        int index = after(old, address);
        LocalRegion[] more = Arrays.copyOf(old, old.length + 1);
        System.arraycopy(old, index, more, index + 1, old.length - index);
        more[index] = region;
        regions = more;
        return region;
    }

    /** Keeps the place within a page, so that what is aligned for a peer is aligned here. */
    private static long invent(MemorySegment memory) {
        long span = ((memory.byteSize() + 2 * PAGE) & -PAGE) + GAP;
        long start = NEXT_ADDRESS.getAndAccumulate(span, (next, more) -> next + more < 0 ? next : next + more);
        if (span < 0 || start + span < 0) {
            throw new WeftException(Status.LIMIT_EXCEEDED.withDetail(
                    "there is no address range left for a region of " + memory.byteSize() + " bytes"));
        }
        return start + (memory.address() & (PAGE - 1));
    }

    /** Returns the index of the first region that starts above an address. */
    private static int after(LocalRegion[] sorted, long address) {
        int low = 0;
        for (int high = sorted.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted[middle].address() <= address) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
