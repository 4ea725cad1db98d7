package dev.weft.internal.session;

import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.CreditFrame;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A {@link CompletionQueue}. Its entries are reused, so steady traffic allocates nothing. */
public final class EntryQueue implements CompletionQueue {
    private final Hub hub;
    private final int batchSize;
    private final ArrayDeque<Entry> waiting = new ArrayDeque<>();
    private final ObjectPool<Entry> spares = new ObjectPool<>(Entry::new);
    private final List<Entry> batch = new ArrayList<>();
    private final List<Completion> batchView = Collections.unmodifiableList(batch);
    private final BooleanSupplier hasEntries = this::hasEntries;

    public EntryQueue(Hub hub, int batchSize) {
        if (batchSize < 1) {
            throw new IllegalArgumentException("a batch holds at least 1 entry, not " + batchSize);
        }
        this.hub = hub;
        this.batchSize = batchSize;
    }

    static EntryQueue of(Hub hub, CompletionQueue queue) {
        if (queue instanceof EntryQueue entries && entries.hub == hub) {
            return entries;
        }
        throw new IllegalArgumentException("the completion queue was not made by this worker");
    }

    void add(Operation done) {
        Entry entry = append(done.kind(), done.outcome(), done.link(), done.attachment());
        entry.length = done.moved;
        entry.overflow = done.overflow;
        entry.tag = done.tag;
        entry.value = done.value;
    }

    /** Adds the entry of a peer's put, which counts against that peer's credit until it is read. */
    public void addRemoteWrite(Link link, Region region, long length, long data) {
        Entry entry = append(OperationKind.REMOTE_WRITE, Status.OK, link, region);
        entry.length = length;
        entry.overflow = 0;
        entry.tag = 0;
        entry.value = data;
        link.account.hold(CreditFrame.BASE_COST);
    }

    private Entry append(OperationKind kind, Status status, @Nullable Link link, @Nullable Object attachment) {
        Entry entry = spares.take();
        entry.kind = kind;
        entry.status = status;
        entry.link = link;
        entry.attachment = attachment;
        waiting.add(entry);
        return entry;
    }

    @Override
    public List<Completion> read() {
        if (hub.guard.isClosed()) {
            return readAfterClose();
        }
        Guard.Token token = hub.guard.enter();
        try {
            if (waiting.isEmpty()) {
                hub.owner.progressUnlessInCallback();
            }
            return takeBatch();
        } finally {
            token.exit();
        }
    }

    @Override
    public List<Completion> read(Duration timeout) {
        if (hub.guard.isClosed()) {
            return readAfterClose();
        }
        Guard.Token token = hub.guard.enter();
        try {
            hub.owner.await(hasEntries, timeout, true);
            return takeBatch();
        } finally {
            token.exit();
        }
    }

    /** Closing a worker cancels its requests, and those entries must not be lost either. */
    private List<Completion> readAfterClose() {
        Guard.Token token = hub.guard.enterEvenIfClosed();
        try {
            return takeBatch();
        } finally {
            token.exit();
        }
    }

    @Override
    public int size() {
        return waiting.size();
    }

    private boolean hasEntries() {
        return !waiting.isEmpty();
    }

    private List<Completion> takeBatch() {
        while (!batch.isEmpty()) {
            Entry old = batch.removeLast();
            old.link = null;
            old.attachment = null;
            spares.give(old);
        }
        while (batch.size() < batchSize && !waiting.isEmpty()) {
            Entry entry = waiting.remove();
            if (entry.kind == OperationKind.REMOTE_WRITE && entry.link != null) {
                entry.link.account.release(CreditFrame.BASE_COST);
            }
            batch.add(entry);
        }
        return batchView;
    }

    /** Public only so that {@link Completion} can permit it. */
    public static final class Entry implements Completion {
        OperationKind kind = OperationKind.NONE;
        Status status = Status.OK;
        long length;
        long overflow;
        long tag;
        long value;

        @Nullable
        Link link;

        @Nullable
        Object attachment;

        private Entry() {}

        @Override
        public Status status() {
            return status;
        }

        @Override
        public OperationKind kind() {
            return kind;
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public long overflow() {
            return overflow;
        }

        @Override
        public long tag() {
            return tag;
        }

        @Override
        public long value() {
            return value;
        }

        @Override
        public @Nullable Endpoint endpoint() {
            return link == null ? null : link.knownEndpoint();
        }

        @Override
        public @Nullable Object attachment() {
            return attachment;
        }

        @Override
        public String toString() {
            return kind + " (" + status + ")";
        }
    }
}
