package dev.weft.internal.request;

import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.internal.util.ObjectPool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A {@link CompletionQueue}. Its entries are reused, so steady traffic allocates nothing. */
public final class DefaultCompletionQueue implements CompletionQueue {
    private final Requests requests;
    private final int batchSize;
    private final ArrayDeque<Entry> waiting = new ArrayDeque<>();
    private final ObjectPool<Entry> spares = new ObjectPool<>(Entry::new);
    private final List<Entry> batch = new ArrayList<>();
    private final List<Completion> batchView = Collections.unmodifiableList(batch);
    private final BooleanSupplier hasEntries = this::hasEntries;

    public DefaultCompletionQueue(Requests requests, int batchSize) {
        if (batchSize < 1) {
            throw new IllegalArgumentException("a batch holds at least 1 entry, not " + batchSize);
        }
        this.requests = requests;
        this.batchSize = batchSize;
    }

    static DefaultCompletionQueue of(Requests requests, CompletionQueue queue) {
        if (queue instanceof DefaultCompletionQueue entries && entries.requests == requests) {
            return entries;
        }
        throw new IllegalArgumentException("the completion queue was not made by this worker");
    }

    void add(DefaultRequest done) {
        Entry entry = append(done.kind(), done.outcome(), done.source(), done.attachment());
        entry.length = done.length();
        entry.overflow = done.overflow();
        entry.tag = done.tag();
        entry.value = done.value();
    }

    /** Adds the entry of a peer's put, and tells its source when it has been read. */
    public void addRemoteWrite(CompletionSource source, Region region, long length, long data) {
        Entry entry = append(OperationKind.REMOTE_WRITE, Status.OK, source, region);
        entry.length = length;
        entry.overflow = 0;
        entry.tag = 0;
        entry.value = data;
    }

    private Entry append(
            OperationKind kind, Status status, @Nullable CompletionSource source, @Nullable Object attachment) {
        Entry entry = spares.take();
        entry.kind = kind;
        entry.status = status;
        entry.source = source;
        entry.attachment = attachment;
        waiting.add(entry);
        return entry;
    }

    @Override
    public List<Completion> read() {
        if (requests.guard.isClosed()) {
            return readAfterClose();
        }
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            if (waiting.isEmpty()) {
                requests.driver.progressUnlessInCallback();
            }
            return takeBatch();
        } finally {
            token.exit();
        }
    }

    @Override
    public List<Completion> read(Duration timeout) {
        if (requests.guard.isClosed()) {
            return readAfterClose();
        }
        OwnershipGuard.Token token = requests.guard.enter();
        try {
            requests.driver.await(hasEntries, timeout, true);
            return takeBatch();
        } finally {
            token.exit();
        }
    }

    /** Closing a worker cancels its requests, and those entries must not be lost either. */
    private List<Completion> readAfterClose() {
        OwnershipGuard.Token token = requests.guard.enterEvenIfClosed();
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
            old.source = null;
            old.attachment = null;
            spares.give(old);
        }
        while (batch.size() < batchSize && !waiting.isEmpty()) {
            Entry entry = waiting.remove();
            if (entry.kind == OperationKind.REMOTE_WRITE && entry.source != null) {
                entry.source.onRemoteCompletionRead();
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
        CompletionSource source;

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
            return source == null ? null : source.knownEndpoint();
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
