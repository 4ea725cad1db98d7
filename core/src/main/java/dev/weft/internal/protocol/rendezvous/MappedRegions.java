package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.link.Owner;
import dev.weft.internal.transport.EventLoop;
import dev.weft.internal.transport.shared.PeerMapping;
import dev.weft.internal.wire.RemoteKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The regions that one peer has lately sent from, by their published addresses, which it never uses twice. A mapping
 * keeps the pages of a closed region from being freed, so one that falls idle is dropped.
 */
final class MappedRegions {
    private static final int MOST = 256;
    private static final long SWEEP_NANOS = 1_000_000_000;

    static final class Entry {
        final long start;
        final long length;

        /** Null if it could not be mapped, which is then not tried for each message. */
        final @Nullable PeerMapping mapping;

        private boolean used = true;

        private Entry(long start, long length, @Nullable PeerMapping mapping) {
            this.start = start;
            this.length = length;
            this.mapping = mapping;
        }
    }

    private final Owner owner;
    private final int process;
    private final List<Entry> entries = new ArrayList<>();
    private EventLoop.@Nullable Timer sweep;

    MappedRegions(Owner owner, int process) {
        this.owner = owner;
        this.process = process;
    }

    /** Returns the region that holds all of a range, if it is known. */
    @Nullable
    Entry use(long address, long length) {
        for (int index = entries.size() - 1; index >= 0; index--) {
            Entry entry = entries.get(index);
            if (address >= entry.start && length <= entry.length - (address - entry.start)) {
                entry.used = true;
                return entry;
            }
        }
        return null;
    }

    void add(RemoteKey key) {
        entries.removeIf(entry -> entry.mapping != null && entry.mapping.isRevoked() && drop(entry));
        RemoteKey.Range range = key.range();
        if (range == null || entries.size() == MOST) {
            return;
        }
        entries.add(
                new Entry(range.address(), range.length(), PeerMapping.open(process, range.ticket(), range.length())));
        if (sweep == null) {
            sweep = owner.schedule(SWEEP_NANOS, this::dropIdle);
        }
    }

    void close() {
        if (sweep != null) {
            sweep.cancel();
        }
        entries.removeIf(MappedRegions::drop);
    }

    private void dropIdle() {
        entries.removeIf(entry -> !entry.used && drop(entry));
        entries.forEach(entry -> entry.used = false);
        sweep = entries.isEmpty() ? null : owner.schedule(SWEEP_NANOS, this::dropIdle);
    }

    private static boolean drop(Entry entry) {
        if (entry.mapping != null) {
            entry.mapping.close();
        }
        return true;
    }
}
