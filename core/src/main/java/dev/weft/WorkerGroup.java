package dev.weft;

import dev.weft.internal.worker.Clients;
import dev.weft.internal.worker.DefaultWorker;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A server: several workers, each on a thread of its own, behind the same listeners. Each client goes to the worker that has the
 * fewest, and stays there. Any thread may call this class, but none of its own workers' callbacks may wait in it.
 *
 * {@snippet :
 * try (WorkerGroup server = WorkerGroup.start(context, 4, worker -> worker.onActiveMessage(GET, handler))) {
 *     server.listen(new InetSocketAddress(7000), EndpointOptions.DEFAULT);
 *     stopSignal.await();
 *     server.drain(Duration.ofSeconds(10));
 * }
 * }
 */
public final class WorkerGroup implements AutoCloseable {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** A drain keeps this part of its time, up to a limit, for closing the clients that are left. */
    private static final int CLOSING_DIVISOR = 10;

    private static final long LONGEST_CLOSING_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** @param arriving the requests that have been given to its thread, and have not reached the handler */
    private record Member(Worker worker, WorkerThread thread, Clients clients, AtomicInteger arriving) {
        int load() {
            return arriving.get() + clients.count();
        }
    }

    private final List<Member> members = new ArrayList<>();

    /** It has no clients, so a worker that is busy keeps no new one from the others. */
    private final WorkerThread acceptor;

    // Only the acceptor's thread touches these.
    private final List<Listener> listeners = new ArrayList<>();
    private boolean draining;

    private WorkerGroup(Context context) {
        acceptor = WorkerThread.start(context.newWorker());
    }

    /**
     * Starts the workers.
     *
     * @param setUp runs for each on its thread before this returns, for example to set its handlers
     */
    public static WorkerGroup start(Context context, int size, Consumer<? super Worker> setUp) {
        if (size < 1) {
            throw new IllegalArgumentException("a group has at least 1 worker, not " + size);
        }
        WorkerGroup group = new WorkerGroup(context);
        try {
            while (group.members.size() < size) {
                DefaultWorker worker = (DefaultWorker) context.newWorker();
                WorkerThread thread = WorkerThread.start(worker);
                group.members.add(new Member(worker, thread, worker.clients(), new AtomicInteger()));
                thread.call(_ -> {
                    setUp.accept(worker);
                    return worker;
                });
            }
            return group;
        } catch (RuntimeException | Error failure) {
            group.close();
            throw failure;
        }
    }

    /** Returns the workers' threads, through which any thread can use them. */
    public List<WorkerThread> threads() {
        return members.stream().map(Member::thread).toList();
    }

    /** Accepts every client at an address with these options, and returns the address with its real port. */
    public InetSocketAddress listen(InetSocketAddress address, EndpointOptions options) {
        Objects.requireNonNull(options, "options");
        return listen(address, (worker, request) -> worker.accept(request, options));
    }

    /**
     * Listens as {@link Worker#listen} does, and returns the address with its real port.
     *
     * @param handler runs as a callback of the chosen worker, and answers the request with that worker's {@link Worker#accept}, or
     *     rejects it
     * @throws IllegalStateException if the group has begun to drain
     */
    public InetSocketAddress listen(
            InetSocketAddress address, BiConsumer<? super Worker, ? super ConnectionRequest> handler) {
        Objects.requireNonNull(handler, "handler");
        return acceptor.call(worker -> {
            if (draining) {
                throw new IllegalStateException("the group is draining");
            }
            listeners.add(worker.listen(address, request -> assign(request, handler)));
            return listeners.getLast().address();
        });
    }

    private void assign(ConnectionRequest request, BiConsumer<? super Worker, ? super ConnectionRequest> handler) {
        Member member = Collections.min(members, Comparator.comparingInt(Member::load));
        member.arriving.incrementAndGet();
        member.thread.execute(() -> {
            try {
                handler.accept(member.worker, request);
            } catch (RuntimeException | Error failure) {
                request.reject();
                throw failure;
            } finally {
                member.arriving.decrementAndGet();
            }
        });
    }

    /**
     * Stops taking clients, {@linkplain Endpoint#onDrain tells} those that it has, and serves them until they have closed and what
     * they have sent has been received. When a tenth of the time is left, or a second if that is less, it handles no more of their
     * active messages, tells each {@linkplain Endpoint#handledActiveMessages how many it has handled}, and closes it gracefully.
     * Native UCX and release 1 are told nothing, and just closed then. Close the group afterwards.
     *
     * @return true if every client has finished by itself
     * @throws WeftException with {@link Status#INTERRUPTED} if the thread is interrupted; its interrupt flag stays set
     */
    public boolean drain(Duration timeout) {
        long start = System.nanoTime();
        long timeoutNanos = TimeUnit.NANOSECONDS.convert(timeout);
        acceptor.call(_ -> {
            draining = true;
            listeners.forEach(Listener::close);
            return listeners;
        });
        members.forEach(member -> member.thread.execute(member.clients::announceDrain));
        if (awaitDrained(start, timeoutNanos - Math.min(timeoutNanos / CLOSING_DIVISOR, LONGEST_CLOSING_NANOS))) {
            return true;
        }
        members.forEach(member -> member.thread.execute(member.clients::finishDrain));
        awaitDrained(start, timeoutNanos);
        return false;
    }

    /** It never waits for a worker's thread, which may be stuck. */
    private boolean awaitDrained(long start, long timeoutNanos) {
        for (Member member : members) {
            CompletableFuture<Boolean> drained =
                    CompletableFuture.supplyAsync(member.clients::isDrained, member.thread);
            while (!drained.getNow(false)) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new WeftException(Status.INTERRUPTED);
                }
                if (System.nanoTime() - start >= timeoutNanos) {
                    return false;
                }
                LockSupport.parkNanos(POLL_NANOS);
                if (drained.isDone() && !drained.join()) {
                    drained = CompletableFuture.supplyAsync(member.clients::isDrained, member.thread);
                }
            }
        }
        return true;
    }

    /** {@linkplain WorkerThread#close() Closes} the listeners and the workers, which aborts the endpoints that are left. */
    @Override
    public void close() {
        acceptor.close();
        members.forEach(member -> member.thread.close());
    }
}
