package dev.weft.internal.bulk;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.PeerRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The mappings of the regions that one peer has recently sent from, by their published addresses, which it never uses
 * twice. A mapping keeps the pages of a closed region from being freed, so an idle one is dropped.
 */
final class MappingCache {
    private static final int MOST = 256;
    private static final long SWEEP_NANOS = 1_000_000_000;

    /** @param start the region's published address */
    record Mapping(long start, PeerRegion region) {
        /** Returns where the byte with this published address lies in this process. */
        long localAddress(long published) {
            return region.memory().address() + (published - start);
        }
    }

    private static final class Entry {
        final long start;
        final long length;

        /** Null if it could not be mapped, which is then tried again only after a sweep. */
        final @Nullable Mapping mapping;

        boolean used = true;

        Entry(long start, long length, @Nullable Mapping mapping) {
            this.start = start;
            this.length = length;
            this.mapping = mapping;
        }
    }

    private final EventLoop loop;
    private final PeerMemory peer;
    private final List<Entry> entries = new ArrayList<>();
    private EventLoop.@Nullable Timer sweep;

    MappingCache(EventLoop loop, PeerMemory peer) {
        this.loop = loop;
        this.peer = peer;
    }

    /** Tells whether a region with all of this range has been added, and not dropped since. */
    boolean contains(long address, long length) {
        return use(address, length) != null;
    }

    /** Returns the mapping that holds all of a range. It is good until the next {@link #add} or poll. */
    @Nullable
    Mapping find(long address, long length) {
        Entry entry = use(address, length);
        return entry == null ? null : entry.mapping;
    }

    /** Maps a region, if that is possible. */
    void add(long address, long length, byte[] locator) {
        drop(entry -> entry.mapping != null && entry.mapping.region.isRevoked());
        if (entries.size() < MOST) {
            PeerRegion region = peer.mapForReading(locator, length);
            entries.add(new Entry(address, length, region == null ? null : new Mapping(address, region)));
        }
        if (sweep == null) {
            sweep = loop.schedule(SWEEP_NANOS, this::dropIdle);
        }
    }

    void close() {
        if (sweep != null) {
            sweep.cancel();
        }
        drop(_ -> true);
    }

    private @Nullable Entry use(long address, long length) {
        for (int index = entries.size() - 1; index >= 0; index--) {
            Entry entry = entries.get(index);
            if (address >= entry.start && length <= entry.length - (address - entry.start)) {
                entry.used = true;
                return entry;
            }
        }
        return null;
    }

    private void dropIdle() {
        drop(entry -> !entry.used || entry.mapping == null);
        entries.forEach(entry -> entry.used = false);
        sweep = entries.isEmpty() ? null : loop.schedule(SWEEP_NANOS, this::dropIdle);
    }

    private void drop(Predicate<Entry> test) {
        for (int index = entries.size() - 1; index >= 0; index--) {
            Mapping mapping = test.test(entries.get(index)) ? entries.remove(index).mapping : null;
            if (mapping != null) {
                mapping.region.close();
            }
        }
    }
}
