package dev.weft.collectives;

import dev.weft.Context;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** One rank, with its worker and all its groups. It belongs to the thread that is in a call, or between calls to {@link BackgroundProgress}. */
final class LocalRank {
    private static final int FREE = 0;
    private static final int IN_CALL = 1;
    private static final int IN_BACKGROUND = 2;

    private static final int MOST_BACKGROUND_ROUNDS = 256;

    /** Only the last notice is still to be delivered by then. */
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Its rank in the group that it joined. */
    final int self;

    final Context context;
    final Worker worker;
    final Tuning tuning;
    final Reducer reducer = new Reducer();
    final Notices notices;
    final Peers peers;
    final Leftovers leftovers;
    final Membership membership;
    final Inquiries inquiries = new Inquiries(this);
    final Agreements agreements = new Agreements(this);
    final Groups groups = new Groups(this);
    final Waiter waiter = new Waiter(this);
    final Operations operations;

    private final boolean ownsContext;
    private final AtomicInteger owner = new AtomicInteger(IN_CALL);
    private final ScheduledFuture<?> visits;

    /** Set by each background visit, and cleared by the upkeep that the next call does. */
    private volatile boolean upkeepIsDue;

    /** The unfinished operations whose buffers no other thread may touch. */
    private int confined;

    private boolean left;

    /** Makes one that is in a call. */
    LocalRank(Context context, boolean ownsContext, Worker worker, List<Card> cards, int self, Tuning tuning) {
        this.context = context;
        this.ownsContext = ownsContext;
        this.worker = worker;
        this.self = self;
        this.tuning = tuning;
        notices = new Notices(this);
        leftovers = new Leftovers(worker);
        peers = new Peers(worker, cards, notices::onDisconnect);
        membership = new Membership(this, cards.size());
        operations = new Operations(this);
        membership.neighbours().stream().forEach(peers::endpoint);
        visits = BackgroundProgress.visit(this::visit);
    }

    /** Starts a call, to be ended by {@link #exit()}. */
    void enter() {
        if (!owner.compareAndSet(FREE, IN_CALL)) {
            awaitBackground();
        }
        if (upkeepIsDue) {
            // Operations in shared memory may never wait, and so never make progress.
            try {
                progress();
            } catch (RuntimeException contextClosed) {
                exit();
                throw contextClosed;
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // A visit is short, and its thread may need this processor.
    private void awaitBackground() {
        for (int found; (found = owner.compareAndExchange(FREE, IN_CALL)) != FREE; Thread.yield()) {
            if (found == IN_CALL) {
                throw new IllegalStateException(
                        "another call is using this rank; its groups belong to one thread at a time");
            }
        }
    }

    void exit() {
        owner.setRelease(FREE);
    }

    /** Runs an operation on bytes that has no root but rank 0, within a call. */
    void run(Communicator group, Call.Kind kind, MemorySegment send, MemorySegment receive, Reduction reduction) {
        Collective operation = operations.prepare(true);
        operation.call.set(kind, send, receive, null, null, DataType.BYTE, reduction, 0);

        operations.run(group, operation);
    }

    int progress() {
        int work = left ? 0 : progressWorker();
        operations.advance();
        return work;
    }

    private int progressWorker() {
        int work = worker.progress();
        if (notices.pending) {
            notices.dispatch();
        }
        if (upkeepIsDue) {
            upkeepIsDue = false;
            membership.gossipIfDue();
            groups.sweep();
        }
        return work;
    }

    void gossipIfDue() {
        if (!left) {
            membership.gossipIfDue();
        }
    }

    void countConfined(boolean isConfined, int change) {
        confined += isConfined ? change : 0;
    }

    /** It runs no combiner, and so advances no operation. It takes over only if no call has come since the last visit. */
    private void visit() {
        if (!upkeepIsDue || !owner.compareAndSet(FREE, IN_BACKGROUND)) {
            upkeepIsDue = true;
            return;
        }
        try {
            int rounds = 0;
            while (confined == 0 && !left && progressWorker() > 0 && ++rounds < MOST_BACKGROUND_ROUNDS) {
                Thread.onSpinWait();
            }
        } finally {
            upkeepIsDue = true;
            exit();
        }
    }

    boolean hasLeft() {
        return left;
    }

    /** Closes all groups, and stays until no rank can need this one's messages, memory or gossip. */
    void leave() {
        try {
            groups.all().forEach(groups::close);
            if (!left) {
                membership.leave();
                BooleanSupplier isOver = () -> left || membership.isOver();
                if (!waiter.await(isOver, this::abandon, QUIET_NANOS)) {
                    System.getLogger("dev.weft")
                            .log(
                                    System.Logger.Level.WARNING,
                                    "rank " + self + " has closed its group, and waits because "
                                            + Failure.ranks(membership.staying(), "has", "have")
                                            + " not. If it is leaving with an exception, call abort() instead");
                    waiter.await(isOver, this::abandon, Long.MAX_VALUE);
                }
            }
            if (!left) {
                // A peer that has not heard that it is over would take the end of its endpoint for a failure.
                List<Integer> connected = peers.connected();
                connected.forEach(peer -> notices.send(peer, membership.state()));
                List<Request> closes = connected.stream()
                        .map(peer -> peers.endpoint(peer).close())
                        .toList();
                waiter.await(() -> left || closes.stream().allMatch(Request::isDone), this::abandon, CLOSE_NANOS);
            }
        } finally {
            abort();
        }
    }

    /** Closes the worker, so that the other ranks see this one fail. Each operation then ends at its next advance. */
    void abandon() {
        if (!left) {
            left = true;
            visits.cancel(false);
            membership.onAbandoned();
            groups.all().forEach(Communicator::checkMembers);
            worker.close();
        }
    }

    void abort() {
        abandon();
        groups.all().forEach(groups::close);
        groups.freeRetired();
        operations.free();
        if (ownsContext) {
            context.close();
        }
    }
}
