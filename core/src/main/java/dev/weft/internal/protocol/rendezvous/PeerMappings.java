package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.PeerRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The regions that one peer has lately sent from, by their published addresses, which it never uses twice. A mapping
 * keeps the pages of a closed region from being freed, so one that falls idle is dropped.
 */
public final class PeerMappings {
    private static final int MOST = 256;
    private static final long SWEEP_NANOS = 1_000_000_000;

    private static final class Entry {
        final long start;
        final long length;

        /** Null if it could not be mapped, which is then tried again only after a sweep. */
        final @Nullable PeerRegion mapping;

        boolean used = true;

        Entry(long start, long length, @Nullable PeerRegion mapping) {
            this.start = start;
            this.length = length;
            this.mapping = mapping;
        }
    }

    private final EventLoop loop;
    private final PeerMemory process;
    private final List<Entry> entries = new ArrayList<>();
    private EventLoop.@Nullable Timer sweep;

    /** @param process the peer, as this process sees it */
    public PeerMappings(EventLoop loop, PeerMemory process) {
        this.loop = loop;
        this.process = process;
    }

    /** Tells whether a region with all of this range has been added, and not dropped since. */
    public boolean knows(long address, long length) {
        return use(address, length) != null;
    }

    /** Returns the mapping that holds all of a range. It is good until the next {@link #add} or poll. */
    public @Nullable PeerRegion find(long address, long length) {
        Entry entry = use(address, length);
        return entry == null ? null : entry.mapping;
    }

    /** Maps a region, if that is possible. */
    public void add(long address, long length, byte[] ticket) {
        drop(entry -> entry.mapping != null && entry.mapping.isRevoked());
        if (entries.size() < MOST) {
            entries.add(new Entry(address, length, process.mapForReading(ticket, length)));
        }
        if (sweep == null) {
            sweep = loop.schedule(SWEEP_NANOS, this::dropIdle);
        }
    }

    public void close() {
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
            PeerRegion mapping = test.test(entries.get(index)) ? entries.remove(index).mapping : null;
            if (mapping != null) {
                mapping.close();
            }
        }
    }

    long locate(long address, long length) {
        Entry entry = java.util.Objects.requireNonNull(use(address, length));
        return java.util.Objects.requireNonNull(entry.mapping).memory().address() + address - entry.start;
    }
}
