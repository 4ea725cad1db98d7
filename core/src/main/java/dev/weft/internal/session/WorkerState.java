package dev.weft.internal.session;

import dev.weft.internal.config.Log;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.request.Requests;
import dev.weft.internal.util.IdTable;
import java.util.SplittableRandom;

/** What all of one worker's sessions and protocols share. */
public final class WorkerState {
    public final Requests requests;
    public final EventLoop loop;
    public final Settings settings;
    public final Log log;
    public final SplittableRandom random;
    public final BufferPool pool = new BufferPool();
    public final SendScheduler scheduler;
    public final Budget budget;
    public final Rails rails;
    public final IdTable<Session> sessions;

    public final PublishedSessions published = new PublishedSessions();

    /** The operations that peers can name. */
    final IdTable<Operation> operations;

    final UnflushedLosses losses = new UnflushedLosses();

    FrameHandler frames;
    SessionListener listener;
    ReceiveDemand demand;

    private long rounds;
    private long nextMessageId;

    @SuppressWarnings({"NullAway.Init", "this-escape"
    }) // The protocols are made from this object, and then bound to it.
    public WorkerState(Requests requests, EventLoop loop, Settings settings, SplittableRandom random) {
        this.requests = requests;
        this.loop = loop;
        this.settings = settings;
        this.random = random;
        log = settings.log();
        scheduler = new SendScheduler(requests);
        budget = new Budget(requests, loop, settings);
        rails = new Rails(this);
        sessions = new IdTable<>(random.nextLong());
        operations = new IdTable<>(random.nextLong());
        // Native UCX keeps the message ids of all its senders in one table, so two workers must not count from 0.
        nextMessageId = random.nextLong();
    }

    /** Sets who hears from the sessions, before the first one is made. */
    public void bind(FrameHandler frames, SessionListener listener, ReceiveDemand demand) {
        this.frames = frames;
        this.listener = listener;
        this.demand = demand;
    }

    /** Returns the id that ties the fragments of a new message together. */
    public long nextMessageId() {
        return nextMessageId++;
    }

    /** Returns how many rounds of progress there have been. */
    public long rounds() {
        return rounds;
    }

    public long countRound() {
        return ++rounds;
    }

    /** Tells whether the next progress call can wait a little longer. */
    public boolean progressCanWait() {
        return !requests.isWorkDue() && loop.canWait();
    }
}
