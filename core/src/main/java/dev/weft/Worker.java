package dev.weft;

import dev.weft.internal.worker.DefaultWorker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Owns endpoints, matches tagged messages and moves all their data. Nothing happens outside its calls, so keep calling
 * {@link #progress()} or one of the waits. It serves one thread at a time: only {@link #execute} and {@link #wakeUp()}
 * may overlap another thread's call.
 *
 * <p>A receive's buffer is Weft's until its request is done, which it may be when the call returns. Success proves that
 * the message is in the buffer.
 */
public sealed interface Worker extends Executor, AutoCloseable permits DefaultWorker {
    /** The mask that compares every bit of a tag. */
    long MASK_EXACT = -1L;

    /** The mask that matches every tag. */
    long MASK_ANY = 0L;

    /**
     * Does the work that is ready, and runs callbacks. It waits for nothing but what a callback waits for, such as an
     * {@link Endpoint#abort() abort} on RDMA.
     *
     * @return zero if there was nothing to do
     * @throws IllegalStateException if called from a callback
     */
    int progress();

    /**
     * Makes progress until something happens, {@link #wakeUp()} is called or the time is up. Like every wait, it spins
     * briefly and then sleeps.
     *
     * @return false if the time ran out first
     * @throws WeftException with {@link Status#INTERRUPTED} if the thread is interrupted; its flag stays set
     */
    boolean awaitProgress(Duration timeout);

    /**
     * Makes progress until a condition holds. It is tested whenever something has happened, and after a wake-up.
     *
     * @return false if the time ran out first
     * @throws WeftException with {@link Status#INTERRUPTED} if the thread is interrupted; its flag stays set
     */
    boolean await(BooleanSupplier condition, Duration timeout);

    /**
     * Prepares for sleeping on {@link #descriptor()} in another event loop. Arm again after any other call.
     *
     * @return true if the descriptor will become readable when there is work; false if there is work now, so call
     *     {@link #progress()} and try again
     */
    boolean arm();

    /** Returns a file descriptor to poll for reading after {@link #arm()}. Never read or close it. */
    int descriptor();

    /**
     * Ends the present {@link #awaitProgress}, {@link CompletionQueue#read(Duration)} or sleep after {@link #arm()}, or
     * else the next. Other waits only test their conditions again. Any thread may call it, even after closing.
     */
    void wakeUp();

    /**
     * Runs a task as a callback of a later {@link #progress()}, and wakes the worker. Any thread may call it. Tasks run
     * in order; those left when the worker closes run then.
     *
     * @throws java.util.concurrent.RejectedExecutionException if the worker is closed
     */
    @Override
    void execute(Runnable task);

    /**
     * Returns the address that peers can {@linkplain #connect(WorkerAddress) connect} to, and starts accepting them.
     */
    WorkerAddress address();

    /**
     * Listens on exactly this address; port 0 picks a free one. The handler is a callback that answers each request, at
     * once or later, with {@link #accept} or {@link ConnectionRequest#reject()}.
     *
     * @throws WeftException if the address cannot be bound, with {@link Status#BUSY} if it is taken
     */
    Listener listen(InetSocketAddress address, Consumer<ConnectionRequest> handler);

    /** Accepts a request from any worker's listener. If the client is gone, the endpoint fails. */
    Endpoint accept(ConnectionRequest request);

    /** Accepts a request with options. The error mode is always the client's. */
    Endpoint accept(ConnectionRequest request, EndpointOptions options);

    /**
     * Starts connecting to a listener. The endpoint takes operations at once; a {@linkplain Endpoint#flush() flush}
     * tells when it is connected, or why not.
     */
    Endpoint connect(InetSocketAddress listener);

    /** Starts connecting to a listener, with options. */
    Endpoint connect(InetSocketAddress listener, EndpointOptions options);

    /**
     * Starts connecting to a worker. This worker's n-th endpoint to that one pairs with its n-th endpoint to this one,
     * whichever is made first. The other side need not make one.
     */
    Endpoint connect(WorkerAddress worker);

    /** Starts connecting to a worker, with options. */
    Endpoint connect(WorkerAddress worker, EndpointOptions options);

    /** Makes a request for the full forms of this worker's operations. It starts out done. */
    Request newRequest();

    /** Receives the earliest message with exactly this tag, from any peer. */
    Request receive(MemorySegment buffer, long tag);

    /** Receives the earliest message whose tag agrees with {@code tag} in every bit of {@code mask}. */
    Request receive(MemorySegment buffer, long tag, long mask);

    /**
     * Receives the earliest message whose tag agrees with {@code tag} in every bit of {@code mask}. Completion reports
     * its tag and length. A message that is too long is consumed, and gives {@link Status#TRUNCATED}. Until it is
     * matched, a receive outlives any peer. If its arena or region closes, it fails and leaves the message to the next receive.
     *
     * <p>If a sender cancels the message that it has matched, it waits again in its place, and the bytes beyond its final
     * length may have changed. If that could break the order of matching, it fails with {@link Status#CANCELLED}.
     */
    void receive(MemorySegment buffer, long offset, long length, long tag, long mask, Request request);

    /** Receives a message and scatters it over several buffers. */
    void receive(SegmentList buffers, long tag, long mask, Request request);

    /**
     * Looks for the message that a receive would take now. It makes no progress, and the message stays. One that its sender
     * keeps for lack of room here is found by a later probe, after some progress.
     *
     * @param result completed with the message's tag and whole length if there is one, and otherwise left alone
     */
    boolean probe(long tag, long mask, Request result);

    /** Takes the message that a receive would take now, for receiving later, or returns null. It makes no progress. */
    @Nullable
    TaggedMessage claim(long tag, long mask);

    /**
     * Sets the handler for an id from 0 to 65,535, or removes it if null. Each endpoint's messages reach their handlers
     * in send order. A message without a handler is dropped with a warning.
     */
    void onActiveMessage(int id, @Nullable Consumer<ActiveMessage> handler);

    /** Sets the handler for every id that has none of its own, or removes it if null. */
    void onOtherActiveMessages(@Nullable Consumer<ActiveMessage> handler);

    /** Makes a queue whose reads return up to {@code batchSize} entries. */
    CompletionQueue newCompletionQueue(int batchSize);

    /**
     * Returns the queue that gets an entry for each {@link RemoteRegion#putWithData} that a peer aims at this worker.
     * Each unread entry holds some of that peer's credit, so a queue that is never read stalls the peer in the end.
     */
    CompletionQueue remoteCompletions();

    /** Makes a counter at zero. */
    Counter newCounter();

    /**
     * Counts the accesses to a region that this worker serves. Gets and fetching atomics are reads; puts and other
     * atomics are writes. Peers' accesses to a counted region are never direct, so they need this worker's progress.
     *
     * @throws IllegalStateException if the region's key has been taken already
     */
    void countRemoteAccess(Region region, Counter reads, Counter writes);

    /** Flushes every endpoint, as {@link #flush(Request)} does. */
    Request flush();

    /**
     * {@linkplain Endpoint#flush(Request) Flushes} every endpoint, and ends with the first error among them. It also
     * fails, once, for endpoints that have failed with unflushed data and have not been closed.
     */
    void flush(Request request);

    /** Fences every endpoint. It orders nothing between endpoints. */
    void fence();

    /** Returns a snapshot of counts by name, over this worker's life. */
    Map<String, Long> statistics();

    /**
     * Aborts all endpoints, cancels all requests and runs their callbacks. To have data delivered, close its endpoint
     * first. From a callback, it takes effect when {@link #progress()} returns. Closing twice is harmless.
     */
    @Override
    void close();
}
