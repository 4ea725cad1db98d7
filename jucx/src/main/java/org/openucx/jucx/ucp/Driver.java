package org.openucx.jucx.ucp;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;

/**
 * Runs a Weft worker as JUCX's callers expect. Weft's callbacks only queue {@link Event}s, which {@link #progress()} runs
 * afterwards. So callers' code may throw, make progress or close, and the {@link Caretaker} never runs any of it.
 */
final class Driver {
    /** A call to the caller's code that is due. */
    interface Event {
        void run() throws Exception;

        /** Replaces {@link #run()} when the worker closes first. */
        default void discard() {}
    }

    private static final Duration FOREVER = Duration.ofDays(100 * 365);

    /** The interrupt flag may be one that an earlier wait has answered and nobody clears, so a wait still sleeps. */
    private static final Duration INTERRUPTED_WAIT = Duration.ofMillis(50);

    /** Beyond this many events, or bytes in them, the caretaker leaves the rest to wait with their senders. */
    private static final int LONGEST_BACKLOG = 1024;

    private static final long MOST_BACKLOG_BYTES = 16L << 20;

    /** Enough for an idle worker to look at its sockets too. */
    private static final int ROUNDS_PER_VISIT = 256;

    final Worker worker;
    final WorkerLock lock;

    private final ArrayDeque<Event> events = new ArrayDeque<>();
    private final ArrayDeque<Ticket> spareTickets = new ArrayDeque<>();

    /** For the next operation. One that ends at once leaves it here. */
    private Ticket ticket;

    private boolean closed;
    private boolean armed;
    private boolean armedByCaller;
    private boolean workedUnseen;
    private long backlogBytes;

    /** Whether the caller has the descriptor. UCX's is readable for many events unarmed, and programs rely on that. */
    private boolean polled;

    /** Keeps a signal for the caller's next wait or arming, since arming the worker on its behalf uses up a wake-up. */
    private volatile boolean signalled;

    /** Read without the lock as well, where a stale value costs only one visit more or less. */
    private boolean attended;

    Driver(Worker worker) {
        this.worker = worker;
        lock = new WorkerLock(worker);
        ticket = new Ticket(worker.newRequest(), events, spareTickets);
    }

    /** Calls Weft under the lock. */
    <T extends @Nullable Object> T call(Supplier<T> action) {
        lock.lock();
        try {
            T result = action.get();
            rearm();
            return result;
        } catch (RuntimeException thrown) {
            throw Errors.translate(thrown);
        } finally {
            lock.unlock();
        }
    }

    void run(Runnable action) {
        var _ = call(() -> {
            action.run();
            return true;
        });
    }

    void post(Event event) {
        disturb();
        events.add(event);
    }

    /** Posts an event that holds a copy of a message. */
    void post(Event event, long bytes) {
        backlogBytes += bytes;
        post(event);
    }

    /** UCX does a call's work inside it, where Weft may leave some to a progress, for which a sleeper must wake. */
    void disturb() {
        if (armed) {
            disarm();
            worker.wakeUp();
        }
    }

    /** UCX stays armed through other calls. Those that seldom leave work behind need not wake a sleeper for that. */
    private void rearm() {
        if (armed && !closed && !worker.arm()) {
            disturb();
        }
    }

    private void disarm() {
        armed = false;
        armedByCaller = false;
    }

    /**
     * Starts an operation.
     *
     * @param peer where it goes, if that is one endpoint
     */
    UcpRequest start(@Nullable UcxCallback callback, @Nullable Peer peer, Consumer<Request> operation) {
        UcpRequest result = new UcpRequest(callback);
        lock.lock();
        try {
            Request request = ticket.request;
            try {
                operation.accept(request);
            } catch (RuntimeException thrown) {
                throw Errors.translate(thrown);
            }
            if (armed && !request.isDone() && !isReceive(request)) {
                disturb();
            } else if (armed && isReceive(request)) {
                rearm();
            }
            if (!request.isDone()) {
                takeTicket().follow(result);
            } else if (!request.status().isOk()) {
                failAtOnce(result, request, peer);
            } else if (!events.isEmpty() && isReceive(request)) {
                // Its callback must not overtake those of earlier receives.
                takeTicket().reportLater(result);
            } else {
                result.finish(request);
            }
            return result;
        } finally {
            lock.unlock();
        }
    }

    /** Reports in a later progress on a request that Weft made. */
    UcpRequest follow(Request request, @Nullable UcxCallback callback) {
        UcpRequest result = new UcpRequest(callback);
        if (closed) {
            result.finish(request);
        } else {
            new Ticket(request, events, null).follow(result);
            disturb();
        }
        return result;
    }

    private static boolean isReceive(Request request) {
        return request.kind() == OperationKind.RECEIVE || request.kind() == OperationKind.STREAM_RECEIVE;
    }

    /** UCX finds a dead peer only in progress, so until its handler has run no call throws because of it. */
    private void failAtOnce(UcpRequest result, Request request, @Nullable Peer peer) {
        Status status = request.status();
        if (peer != null && peer.hasFailedUnseen()) {
            takeTicket().reportLater(result);
        } else {
            result.finish(request);
            throw Errors.of(status);
        }
    }

    private Ticket takeTicket() {
        Ticket taken = ticket;
        Ticket spare = spareTickets.pollLast();
        ticket = spare != null ? spare : new Ticket(worker.newRequest(), events, spareTickets);
        return taken;
    }

    int progress() throws Exception {
        lock.lockAfterOthers();
        try {
            int work = workedUnseen ? 1 : 0;
            attended = true;
            disarm();
            workedUnseen = false;
            try {
                work += worker.progress();
                if (polled && work == 0 && events.isEmpty()) {
                    // A caller that finds no work may go straight to sleep on the descriptor.
                    armed = worker.arm();
                    return armed ? 0 : 1;
                }
            } catch (RuntimeException thrown) {
                throw Errors.translate(thrown);
            }
            return events.isEmpty() ? work : work + runEvents();
        } finally {
            lock.unlock();
        }
    }

    /** If one throws, the others stay for the next call. */
    private int runEvents() throws Exception {
        int due = events.size();
        backlogBytes = 0;
        for (int count = 0; count < due && !events.isEmpty(); count++) {
            events.remove().run();
        }
        return due;
    }

    void awaitEvents() {
        boolean first = lock.lockForSleep();
        boolean interrupted = Thread.interrupted();
        try {
            if (first && !hasNews()) {
                disarm();
                lock.sleep(interrupted ? INTERRUPTED_WAIT : FOREVER);
                attended = true;
            }
        } catch (RuntimeException thrown) {
            if (!(thrown instanceof WeftException failure && failure.status().equals(Status.INTERRUPTED))) {
                throw Errors.translate(thrown);
            }
        } finally {
            if (first) {
                signalled = false;
            }
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    void signal() {
        signalled = true;
        worker.wakeUp();
    }

    boolean arm() {
        lock.lock();
        try {
            // The worker goes first, so that one refusal answers both the signal and its wake-up.
            armed = Errors.translating(worker::arm) && !hasNews();
            armedByCaller = armed;
            if (!armed) {
                signalled = false;
            }
            return armed;
        } finally {
            lock.unlock();
        }
    }

    int descriptor() {
        return call(() -> {
            polled = true;
            return worker.descriptor();
        });
    }

    private boolean hasNews() {
        return workedUnseen || signalled || !events.isEmpty();
    }

    /**
     * Makes progress if nobody has since the last visit, and returns whether there was work. Its caller may be asleep on
     * the descriptor, so that is left either armed or readable.
     */
    boolean visit() {
        if (attended) {
            attended = false;
            return false;
        }
        if (!lock.tryLock()) {
            return false;
        }
        try {
            // The events of a worker that its caller has armed belong to whoever polls the descriptor.
            if (closed || armedByCaller) {
                return false;
            }
            int work = 0;
            for (int round = 0; round < ROUNDS_PER_VISIT && !isBacklogFull(); round++) {
                work += worker.progress();
            }
            workedUnseen |= work != 0;
            if (polled) {
                armed = !hasNews() && worker.arm();
                if (!armed) {
                    worker.wakeUp();
                }
                // The wake-up from the last visit counts as work, and alone is no reason to stay.
                return work > 1;
            }
            return work != 0;
        } finally {
            lock.unlock();
        }
    }

    private boolean isBacklogFull() {
        return events.size() >= LONGEST_BACKLOG || backlogBytes >= MOST_BACKLOG_BYTES;
    }

    boolean isAttended() {
        return attended;
    }

    boolean isClosed() {
        return closed;
    }

    /** The caller holds the lock. */
    void close() {
        closed = true;
        worker.close();
        events.forEach(Event::discard);
        events.clear();
        spareTickets.clear();
    }
}
