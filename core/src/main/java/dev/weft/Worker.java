package dev.weft;

import dev.weft.internal.worker.DefaultWorker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Owns endpoints, matches tagged messages and moves all their data. It works only during calls to it, so keep calling
 * {@link #progress()} or one of the waits. Only one thread at a time may use it, except that {@link #execute},
 * {@link #wakeUp()}, {@link #statistics()} and {@link #snapshot()} may overlap another thread's call.
 *
 * <p>A receive's buffer belongs to Weft until its request is done, which may already be so when the call returns.
 * Success proves that the message is in the buffer.
 */
public sealed interface Worker extends Executor, AutoCloseable permits DefaultWorker {
    /** The mask that compares every bit of a tag. */
    long MASK_EXACT = -1L;

    /** The mask that matches every tag. */
    long MASK_ANY = 0L;

    /**
     * Does the work that is ready, and runs callbacks. On a platform thread it does not block unless a callback does, for example in
     * {@link Endpoint#abort()} on RDMA. A virtual thread that keeps a worker busy, here or in a wait, gives up its carrier every
     * 10 ms, and for up to 5 ms if other threads need it.
     *
     * @return zero if there was nothing to do
     * @throws IllegalStateException if called from a callback
     */
    int progress();

    /**
     * Makes progress until something happens, {@link #wakeUp()} is called or the timeout expires. Like every wait, it
     * spins briefly and then sleeps.
     *
     * @return false if the timeout expired first
     * @throws WeftException with {@link Status#INTERRUPTED} if the thread is interrupted; its interrupt flag stays set
     */
    boolean awaitProgress(Duration timeout);

    /**
     * Makes progress until a condition holds. The condition is tested whenever something has happened, and after a
     * wake-up.
     *
     * @return false if the timeout expired first
     * @throws WeftException with {@link Status#INTERRUPTED} if the thread is interrupted; its interrupt flag stays set
     */
    boolean await(BooleanSupplier condition, Duration timeout);

    /**
     * Prepares for sleeping on {@link #descriptor()} in another event loop. Arm again after any other call on the
     * worker.
     *
     * @return true if the descriptor will become readable when there is work; false if there is work now, so call
     *     {@link #progress()} and try again
     * @throws IllegalStateException if the descriptor would miss the events of a {@linkplain #watch watched} channel
     */
    boolean arm();

    /**
     * Returns a file descriptor to poll for reading after {@link #arm()}. Never read or close it.
     *
     * @throws UnsupportedOperationException on the portable path, which Weft takes off Linux or without native access
     */
    int descriptor();

    /**
     * Ends the current {@link #awaitProgress}, {@link CompletionQueue#read(Duration)} or sleep after {@link #arm()}. If
     * there is none, it ends the next one. Other waits only test their conditions again. Any thread may call it, even
     * after the worker is closed.
     */
    void wakeUp();

    /**
     * Runs a task as a callback of a later {@link #progress()}, and wakes the worker. Any thread may call it. Tasks run
     * in order; any that are still queued when the worker closes run during the close.
     *
     * @throws java.util.concurrent.RejectedExecutionException if the worker is closed
     */
    @Override
    void execute(Runnable task);

    /**
     * Returns the address that peers can {@linkplain #connect(WorkerAddress) connect} to, and starts accepting such
     * connections.
     */
    WorkerAddress address();

    /**
     * Listens on exactly this address; port 0 picks a free one. The handler is a callback that answers each request, at
     * once or later, with {@link #accept} or {@link ConnectionRequest#reject()}.
     *
     * @throws WeftException if the address cannot be bound, with {@link Status#BUSY} if it is taken
     */
    Listener listen(InetSocketAddress address, Consumer<ConnectionRequest> handler);

    /**
     * Listens for UCX peers and for ordinary TCP clients, such as HTTP's, on one port. The first bytes tell them apart. A client
     * that sends nothing for {@code silence} is taken for a plain one that waits for the server to speak. If it was only a slow
     * Weft client, its plain socket ends without a byte, and it connects again.
     *
     * <p>Plain clients are not authenticated, even if the context is secured.
     *
     * @param plainHandler a callback that must have the socket {@linkplain PlainSocket#watch watched} or closed, at once or later
     * @param silence at least 50 ms
     */
    Listener listen(
            InetSocketAddress address,
            Consumer<ConnectionRequest> handler,
            Consumer<PlainSocket> plainHandler,
            Duration silence);

    /** Accepts a request from any worker's listener. If the client is gone, the endpoint fails. */
    Endpoint accept(ConnectionRequest request);

    /** Accepts a request with options. The error mode is always the client's. */
    Endpoint accept(ConnectionRequest request, EndpointOptions options);

    /**
     * Starts connecting to a listener. The endpoint takes operations at once; a {@linkplain Endpoint#flush() flush}
     * completes when it is connected, or fails with the reason.
     */
    Endpoint connect(InetSocketAddress listener);

    /** Starts connecting to a listener, with options. */
    Endpoint connect(InetSocketAddress listener, EndpointOptions options);

    /**
     * Starts connecting to a worker. The n-th endpoint from this worker to that one is paired with the n-th endpoint
     * from that worker to this one, whichever is created first. The other worker need not create an endpoint at all.
     */
    Endpoint connect(WorkerAddress worker);

    /** Starts connecting to a worker, with options. */
    Endpoint connect(WorkerAddress worker, EndpointOptions options);

    /**
     * Starts an ordinary TCP connection, which this worker {@linkplain PlainSocket#watch watches}. It has no deadline of its own.
     * The callback first gets {@link java.nio.channels.SelectionKey#OP_CONNECT}, when {@link PlainSocket#status()} is known.
     *
     * @param local the address to bind, or null for the system's choice
     * @throws WeftException if it fails at once
     */
    PlainSocket connectPlain(InetSocketAddress remote, @Nullable InetSocketAddress local, IntConsumer onReady);

    /**
     * Makes the waits of this worker also serve a non-blocking channel of the JDK, so that one thread can do both. At first there
     * is no interest. While any channel is watched, sleeps are rounded up to a millisecond, and {@link #descriptor()} is of no use.
     *
     * @param onReady a callback, which gets the operations that are ready, for as long as they are
     * @throws WeftException if the channel is closed, or the system refuses
     */
    ChannelWatch watch(SelectableChannel channel, IntConsumer onReady);

    /**
     * Creates a reusable request, for the operations of this worker that take one (the full forms). It is initially
     * done.
     */
    Request newRequest();

    /** Receives the earliest message with exactly this tag, from any peer. */
    Request receive(MemorySegment buffer, long tag);

    /** Receives the earliest message whose tag equals {@code tag} in every bit of {@code mask}. */
    Request receive(MemorySegment buffer, long tag, long mask);

    /**
     * Receives the earliest message whose tag equals {@code tag} in every bit of {@code mask}. Completion reports its
     * tag and length. A message that is too long is consumed, and gives {@link Status#TRUNCATED}. A peer's failure does
     * not affect a receive that has not matched, unlike one {@linkplain Endpoint#receive from that peer alone}. If the buffer's arena or region is closed, the receive fails and
     * leaves the message to the next receive.
     *
     * <p>If the receive has matched a message that the sender then cancels, it waits again at its original position in
     * the posting order. Bytes of the buffer beyond the length that it finally reports may then have changed. If
     * waiting again could break the order of matching, it fails with {@link Status#CANCELLED} instead.
     */
    void receive(MemorySegment buffer, long offset, long length, long tag, long mask, Request request);

    /** Receives a message and scatters it over several buffers. */
    void receive(SegmentList buffers, long tag, long mask, Request request);

    /**
     * Looks for the message that a receive would take now. It makes no progress, and does not consume the message. A
     * message that is still with its sender, because this worker had no room for it, is found by a later probe, after
     * some progress.
     *
     * @param result completed with the message's tag and whole length if there is one, and otherwise unchanged
     */
    boolean probe(long tag, long mask, Request result);

    /**
     * Removes the message that a receive would take now from tag matching, and returns a handle to receive it later, or
     * null if there is no such message. It makes no progress.
     */
    @Nullable
    TaggedMessage claim(long tag, long mask);

    /**
     * Makes a reusable batch for receiving many tagged messages at once.
     *
     * @param capacity its size in bytes, from 16 to 1 GiB. A message takes its length rounded up to 8, and 16 bytes more
     *     unless it has the tag and length of the one before. 64 KiB, or 8 KiB for each busy peer, is fastest
     */
    ReceiveBatch newReceiveBatch(long tag, long mask, int capacity);

    /**
     * Returns an endpoint whose {@linkplain Endpoint#stream() stream} has unread bytes, or null if none has. Such endpoints take
     * turns. One whose peer has {@linkplain ByteStream#finish() finished} the stream is also returned once more, so that a receive
     * can report that. It makes no progress, and does not know the endpoints that had ended before its first call.
     */
    @Nullable
    Endpoint pollStream();

    /**
     * Sets the handler for an id from 0 to 65,535, or removes it if null. Each endpoint's messages reach their handlers
     * in send order. A message without a handler is dropped with a warning.
     */
    void onActiveMessage(int id, @Nullable Consumer<ActiveMessage> handler);

    /** Sets the handler for every id that has none of its own, or removes it if null. */
    void onOtherActiveMessages(@Nullable Consumer<ActiveMessage> handler);

    /** Creates a queue whose reads return up to {@code batchSize} entries. */
    CompletionQueue newCompletionQueue(int batchSize);

    /**
     * Returns the queue that gets an entry for each {@link RemoteRegion#putWithData} that a peer sends to this worker.
     * Each unread entry uses some of that peer's flow-control credit, so a queue that is never read eventually stalls
     * the peer.
     */
    CompletionQueue remoteCompletions();

    /** Creates a counter that starts at zero. */
    Counter newCounter();

    /**
     * Counts the accesses to a region that this worker serves. Gets and fetching atomics are reads; puts and other
     * atomics are writes. Peers never access a counted region {@linkplain RemoteRegion#isDirect() directly}, so their
     * operations need this worker's progress.
     *
     * @throws IllegalStateException if the region's key has already been obtained
     */
    void countRemoteAccess(Region region, Counter reads, Counter writes);

    /** Flushes every endpoint, as {@link #flush(Request)} does. */
    Request flush();

    /**
     * {@linkplain Endpoint#flush(Request) Flushes} every endpoint, and ends with the first error among them. It also
     * fails, once, for endpoints that have failed with unflushed data and have not been closed.
     */
    void flush(Request request);

    /** Fences every endpoint. It does not order operations on different endpoints. */
    void fence();

    /** Returns this worker's counters since it was created, by name. Any thread may call it. */
    Map<String, Long> statistics();

    /** Returns this worker's part of a {@link Snapshot}. Any thread may call it. */
    Snapshot.OfWorker snapshot();

    /**
     * Aborts all endpoints, cancels all requests and runs their callbacks. To have pending data delivered,
     * {@linkplain Endpoint#close() close} the endpoints first. If called from a callback, it takes effect when
     * {@link #progress()} returns. Closing twice is harmless.
     */
    @Override
    void close();
}
