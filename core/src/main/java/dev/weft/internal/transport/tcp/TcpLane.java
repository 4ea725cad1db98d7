package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ZeroCopy;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A lane on one socket. It exists before the socket does, and has no room until both ends have agreed to use it. */
final class TcpLane extends Lane implements ZeroCopy, EpollEventLoop.Handler {
    private static final int LANDING_LIMIT = 4 * 1024 * 1024;
    private static final int LEND_THRESHOLD = 32 * 1024;
    private static final long RENDEZVOUS_THRESHOLD = 256 * 1024;

    private final Network network;
    private final Inbox inbox;
    private final Writing writing;
    private final Reading reading;
    private final Confirmations confirmations = new Confirmations();
    private final PromptAcks acks;
    private final Opening opening;
    private final Liveness.Pulse pulse;
    private LaneEvents events = Unbound.EVENTS;
    private @Nullable Watch watch;
    private int socket = -1;
    private int frameLimit;
    private int landingLimit;

    /** Why the lane will end, once what has arrived is delivered. Nothing is written any more. */
    private @Nullable Status failure;

    private boolean closed;

    TcpLane(Network network) {
        this.network = network;
        inbox = new Inbox(this, network.pool, network.vectors, network.options.receiveLimit);
        reading = new Reading(this, network.scheduler);
        acks = new PromptAcks(network.scratch());
        opening = new Opening(this, network);
        writing = new Writing(this, network, confirmations);
        pulse = network.liveness.new Pulse(this);
        frameLimit = network.options.sendLimit;
        landingLimit = frameLimit;
        network.lanes.add(this);
    }

    @Override
    public String name() {
        return Network.NAME;
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
    }

    @Override
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {
        frameLimit = Math.clamp(peerFrameLimit, SMALLEST_FRAME_LIMIT, network.options.sendLimitToWeft);
        landingLimit = Math.max(frameLimit, LANDING_LIMIT);
        if (promptAcks && network.options.gathers) {
            writing.allowGathering();
        }
    }

    @Override
    public int frameLimit() {
        return frameLimit;
    }

    @Override
    public long rendezvousThreshold() {
        return RENDEZVOUS_THRESHOLD;
    }

    @Override
    public ZeroCopy zeroCopy() {
        return this;
    }

    @Override
    public int zeroCopyThreshold() {
        return LEND_THRESHOLD;
    }

    @Override
    public int directFrameLimit() {
        return landingLimit;
    }

    @Override
    public long reserve(int frameId, int length) {
        Objects.checkIndex(length, frameLimit + 1);
        return writing.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return writing.commit();
    }

    @Override
    public void commitDeferred() {
        writing.commitDeferred();
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        Objects.checkFromIndexSize(offset, length, payload.byteSize());
        if (!payload.isNative() || length > landingLimit - writing.reservedLength()) {
            throw new IllegalArgumentException("cannot lend " + length + " bytes of " + payload);
        }
        return writing.lend(payload, offset, length, epoch);
    }

    @Override
    public void detachPayload() {
        writing.returnLent();
    }

    @Override
    public long position() {
        return writing.position();
    }

    @Override
    public long released() {
        return writing.released();
    }

    @Override
    public long confirmed() {
        return confirmations.confirmed();
    }

    @Override
    public void confirm() {
        confirmations.want(writing.position());
        writing.demand();
    }

    @Override
    public void resume() {
        if (inbox.isPaused() && !closed) {
            inbox.resume();
            reading.demand();
            updateInterest();
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        writing.payLastDebts();
        free(true);
    }

    @Override
    public void onReady(int ready) {
        if ((ready & ~EpollEventLoop.READABLE) != 0) {
            writing.onSocketWritable();
        }
        if ((ready & ~EpollEventLoop.WRITABLE) != 0 && !inbox.isPaused()) {
            reading.demand();
        }
    }

    LaneEvents events() {
        return events;
    }

    Opening opening() {
        return opening;
    }

    int socket() {
        return socket;
    }

    /** Takes a connected socket, on which the stream starts with a preamble. */
    void attach(int connected, byte[] preamble) {
        socket = connected;
        try {
            watch = network.poller
                    .watch(connected, EpollEventLoop.READABLE, this)
                    .owning(TcpSockets::close);
        } catch (WeftException refused) {
            fail(refused.status());
            return;
        }
        network.options.tuneConnected(connected);
        writing.begin(preamble);
    }

    /** Lets the user send. */
    void open() {
        writing.open();
    }

    /** Ends the lane from a later progress call, after the frames that have arrived. */
    void fail(Status reason) {
        if (failure == null && !closed) {
            failure = reason;
            writing.stop();
            opening.close();
            if (socket >= 0) {
                Sockets.shutDownOutput(socket);
            }
            updateInterest();
            reading.demand();
        }
    }

    /** Ends the lane now. Only for a reading turn. */
    void end(Status reason) {
        if (!closed) {
            LaneEvents listener = events;
            free(reason.equals(Status.INVALID_BUFFER));
            listener.onClosed(reason);
        }
    }

    void onViolation(String what) {
        end(Status.PROTOCOL_ERROR.withDetail(opening.peer() + " sent " + what));
    }

    void onSocketFrame(int id, long body, int length) {
        String violation = switch (id) {
            case TcpFrames.CONNECTION -> opening.onConnectionFrame(body, length);
            case TcpFrames.PUT_REQUEST -> confirmations.onRequest(body, length);
            case TcpFrames.PUT_ACK -> confirmations.onAck(body, length);
            case TcpFrames.ACK_MODE -> acks.onModeFrame(body, length);
            default -> null;
        };
        if (violation != null) {
            onViolation(violation);
        } else if (id != TcpFrames.KEEPALIVE && id != TcpFrames.ACK_MODE) {
            writing.onSocketFrame(id == TcpFrames.PUT_ACK);
        }
    }

    int takeReadingTurn() {
        if (!reading.startTurn()) {
            return 0;
        }
        if (closed || inbox.isPaused()) {
            cool();
            return 0;
        }
        long result = socket < 0 ? Inbox.END : inbox.turn(socket, network.scheduler.framesPerTurn());
        if (result > 0) {
            afterInput();
        } else if (failure != null) {
            end(failure);
        } else if (!Errno.isTransient(result)) {
            end(Failures.ofConnection(opening.peer(), result));
        } else {
            if (reading.onNoInput()) {
                acks.sendIfDue(socket);
            } else {
                cool();
            }
            return 0;
        }
        return 1;
    }

    private void afterInput() {
        if (closed || inbox.isPaused()) {
            cool();
            return;
        }
        acks.onInput();
        boolean hot = reading.onInput();
        if (inbox.hasBacklog() || failure != null) {
            reading.demand();
        } else if (hot) {
            acks.sendIfDue(socket);
        } else {
            acks.send(socket);
            inbox.rest();
        }
        updateInterest();
    }

    void prepareToSleep() {
        reading.prepareToSleep();
        cool();
    }

    private void cool() {
        reading.cool();
        acks.send(socket);
        inbox.rest();
        updateInterest();
    }

    /** Notes that the socket has been written to, after which an answer is likely unless the peer is not reading. */
    void onWritten(boolean allTaken) {
        pulse.follow();
        if (allTaken && !inbox.isPaused()) {
            reading.warm();
        }
    }

    void updateInterest() {
        if (watch != null) {
            boolean deaf = inbox.isPaused() || reading.isMuted();
            int result = watch.changeOrSuspend(
                    (deaf ? 0 : EpollEventLoop.READABLE) | (writing.isBlocked() ? EpollEventLoop.WRITABLE : 0));
            if (result < 0) {
                fail(Errno.status("cannot watch the socket to " + opening.peer(), result));
            }
        }
    }

    /** Closes without a word to anybody. If {@code linger}, the socket stays until its output has arrived. */
    void free(boolean linger) {
        closed = true;
        events = Unbound.EVENTS;
        network.lanes.remove(this);
        opening.close();
        reading.cool();
        inbox.close();
        writing.close();
        if (watch != null) {
            watch.forget();
        }
        if (socket >= 0) {
            network.retire(socket, linger);
            socket = -1;
        }
    }
}
