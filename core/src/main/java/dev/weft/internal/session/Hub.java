package dev.weft.internal.session;

import dev.weft.OperationKind;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Registrations;
import dev.weft.internal.util.IdTable;
import dev.weft.internal.util.ObjectPool;
import java.util.SplittableRandom;

/** The state that all of one worker's links and protocols share. */
public final class Hub {
    public final Guard guard = new Guard(this);
    public final BufferPool pool = new BufferPool();
    public final Dispatcher dispatcher = new Dispatcher(this);
    public final Owner owner;
    public final Settings settings;
    public final Log log;
    public final SplittableRandom random;
    public final IdTable<Link> links;
    public final Callbacks callbacks;
    public final Budget budget;

    /** The context's regions that peers on this host can map and read. */
    public final Registrations sharedRegions;

    /** The traffic of the links that have ended. */
    public final Traffic pastTraffic = new Traffic();

    /** The rounds of progress so far. */
    public long rounds;

    /** The dispatcher, the callbacks or the budget may have work, so that an idle round need not ask each. */
    public boolean choresDue;

    final IdTable<Operation> requests;
    final Losses losses = new Losses();
    long activeRequests;

    private final ObjectPool<Operation> internalOperations = new ObjectPool<>(() -> new Operation(this, true));
    private long nextMessageId;

    public Hub(Owner owner, Settings settings, Registrations sharedRegions, long seed) {
        this.sharedRegions = sharedRegions;
        this.owner = owner;
        this.settings = settings;
        log = settings.log();
        random = new SplittableRandom(seed);
        links = new IdTable<>(random.nextLong());
        requests = new IdTable<>(random.nextLong());
        callbacks = new Callbacks(this);
        budget = new Budget(this, settings);
        // Native UCX keeps the ids of all its senders in one table.
        nextMessageId = random.nextLong();
    }

    public Operation newRequest() {
        return new Operation(this, false);
    }

    /** Makes the request that a short form returns. */
    public Operation shortRequest() {
        Operation operation = newRequest();
        operation.markShortForm();
        return operation;
    }

    /** Starts an operation that no user sees, and that is recycled as it completes. */
    public Operation beginInternal(OperationKind kind, Link link) {
        return internalOperations.take().begin(kind, link);
    }

    void recycle(Operation operation) {
        internalOperations.give(operation);
    }

    public long nextMessageId() {
        return nextMessageId++;
    }

    public long activeRequests() {
        return activeRequests;
    }
}
