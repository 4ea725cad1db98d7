package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.poll.Poller;
import dev.weft.internal.transport.poll.Watch;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A lane on one socket. It exists before the socket does, and has no room until both ends have agreed to use it. */
final class TcpLane extends Lane implements Poller.Handler {
    private static final int LANDING_LIMIT = 4 * 1024 * 1024;
    private static final int LEND_THRESHOLD = 32 * 1024;
    private static final long RENDEZVOUS_THRESHOLD = 256 * 1024;

    private final Network network;
    private final Scheduler scheduler;
    private final Inbox inbox;
    private final Outbox outbox;
    private final Reading reading;
    private final Bursts bursts = new Bursts();
    private final Confirmations confirmations = new Confirmations();
    private final Opening opening;
    private final Liveness.Pulse pulse;
    private LaneEvents events = Unbound.EVENTS;
    private @Nullable Watch watch;
    private int socket = -1;
    private int frameLimit;
    private int landingLimit;
    private long position;

    /** Why the lane will end, once what has arrived is delivered. Nothing is written any more. */
    private @Nullable Status failure;

    /** Frames may be reserved. */
    private boolean open;

    /** The socket is full, until the poller says otherwise. */
    private boolean blocked;

    private boolean writerQueued;

    /** The user was refused room, or left a frame with us, and waits to hear of a write. */
    private boolean waiting;

    private boolean newsDue;
    private boolean closed;

    TcpLane(Network network) {
        this.network = network;
        scheduler = network.scheduler;
        inbox = new Inbox(this, network.pool, network.vectors, network.options.receiveLimit);
        outbox = new Outbox(network.pool, network.vectors);
        reading = new Reading(this, scheduler);
        opening = new Opening(this, network);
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
    public void widen(int peerFrameLimit) {
        frameLimit = Math.clamp(peerFrameLimit, SMALLEST_FRAME_LIMIT, network.options.sendLimit);
        landingLimit = Math.max(frameLimit, LANDING_LIMIT);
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
    public int lendThreshold() {
        return LEND_THRESHOLD;
    }

    @Override
    public int landingLimit() {
        return landingLimit;
    }

    @Override
    public long reserve(int frameId, int length) {
        Objects.checkIndex(length, frameLimit + 1);
        if (open && !blocked && !confirmations.owesFrames()) {
            long body = outbox.reserve(frameId, length);
            if (body != 0) {
                return body;
            }
        }
        return reserveAfterMakingRoom(frameId, length);
    }

    private long reserveAfterMakingRoom(int frameId, int length) {
        while (open && !blocked && makeRoom()) {
            payDebts();
            long body = confirmations.owesFrames() ? 0 : outbox.reserve(frameId, length);
            if (body != 0) {
                // The turn takes the buffer back if the reservation is abandoned.
                queueWriter();
                return body;
            }
            write();
        }
        waiting = true;
        return 0;
    }

    @Override
    public boolean commit() {
        if (!open) {
            return false;
        }
        outbox.commit();
        return send(scheduler.isProgressing() || bursts.count(scheduler.round()));
    }

    @Override
    public boolean lend(MemorySegment payload, long offset, int length) {
        Objects.checkFromIndexSize(offset, length, payload.byteSize());
        if (!payload.isNative() || length > landingLimit - outbox.reservedLength()) {
            throw new IllegalArgumentException("cannot lend " + length + " bytes of " + payload);
        }
        if (!open) {
            return false;
        }
        outbox.lend(payload, offset, length);
        // It leaves at once in any case, but a short frame behind it should wait for company.
        bursts.count(scheduler.round());
        return send(false);
    }

    private boolean send(boolean later) {
        position = outbox.queued();
        if (later) {
            queueWriter();
        } else {
            write();
        }
        boolean held = outbox.written() < position;
        waiting |= held;
        return !held;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public long released() {
        return Math.min(position, outbox.written());
    }

    @Override
    public long confirmed() {
        return confirmations.confirmed();
    }

    @Override
    public void confirm() {
        confirmations.want(position);
        queueWriter();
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
        if (outbox.isEmpty()) {
            // The peer's flush may be waiting to hear of frames that were delivered here.
            write();
        }
        free(true);
    }

    @Override
    public void onReady(int ready) {
        if ((ready & ~Poller.READABLE) != 0 && blocked) {
            blocked = false;
            queueWriter();
        }
        if ((ready & ~Poller.WRITABLE) != 0 && !inbox.isPaused()) {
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
            watch = network.poller.watch(connected, Poller.READABLE, this);
        } catch (WeftException refused) {
            fail(refused.status());
            return;
        }
        network.options.tuneConnected(connected);
        if (preamble.length > 0 && !outbox.begin(preamble)) {
            failForMemory();
        }
        write();
    }

    /** Lets the user send. */
    void open() {
        if (failure == null && !closed && !open) {
            open = true;
            announce();
        }
    }

    /** Ends the lane from a later progress call, after the frames that have arrived. */
    void fail(Status reason) {
        if (failure == null && !closed) {
            failure = reason;
            open = false;
            blocked = false;
            outbox.discard();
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
            default -> null;
        };
        if (violation != null) {
            onViolation(violation);
        } else if (id != TcpFrames.KEEPALIVE) {
            newsDue |= id == TcpFrames.PUT_ACK;
            queueWriter();
        }
    }

    int takeReadingTurn() {
        reading.onTurnStarted();
        if (closed || inbox.isPaused()) {
            cool();
            return 0;
        }
        long result = socket < 0 ? Inbox.END : inbox.turn(socket);
        if (result > 0) {
            afterInput();
        } else if (failure != null) {
            end(failure);
        } else if (!Errno.isTransient(result)) {
            end(Failures.ofConnection(opening.peer(), result));
        } else {
            if (!reading.onNoInput()) {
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
        boolean hot = reading.onInput();
        if (inbox.hasBacklog() || failure != null) {
            reading.demand();
        } else if (!hot) {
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
        inbox.rest();
        updateInterest();
    }

    int takeWritingTurn() {
        long before = outbox.written();
        // It still counts as queued, so that the news of this write does not queue it again.
        write();
        writerQueued = false;
        if (!newsDue || closed) {
            return outbox.written() == before ? 0 : 1;
        }
        newsDue = false;
        waiting = blocked;
        events.onWritable();
        return 1;
    }

    /** Writes, and keeps the lane's turn only if there is news to tell. */
    void writeQuietly() {
        write();
        writerQueued = false;
        if (newsDue) {
            queueWriter();
        }
    }

    private void write() {
        if (blocked || socket < 0 || failure != null) {
            return;
        }
        do {
            if (owesFrames() && makeRoom()) {
                payDebts();
            }
            if (outbox.isEmpty() || failure != null) {
                outbox.rest();
                break;
            }
            afterWrite(outbox.write(socket));
        } while (owesFrames() && !blocked && failure == null);
        updateInterest();
    }

    private void afterWrite(long result) {
        if (result == Vectors.UNUSABLE_SEGMENT) {
            fail(Status.INVALID_BUFFER.withDetail("a buffer became unreadable while it was sent to " + opening.peer()));
        } else if (result < 0 && !Errno.isTransient(result)) {
            fail(Failures.ofConnection(opening.peer(), result));
        } else {
            blocked = !outbox.isEmpty();
            pulse.follow();
            if (!inbox.isPaused()) {
                reading.warm();
            }
            if (waiting && result > 0) {
                announce();
            }
        }
    }

    private boolean owesFrames() {
        return confirmations.owesFrames() || opening.owesAck();
    }

    private void payDebts() {
        opening.pay(outbox);
        confirmations.pay(outbox, position);
    }

    private boolean makeRoom() {
        boolean made = outbox.makeRoom();
        if (!made) {
            failForMemory();
        }
        return made;
    }

    private void failForMemory() {
        fail(Failures.ofConnection(opening.peer(), -Errno.ENOMEM));
    }

    private void announce() {
        newsDue = true;
        queueWriter();
    }

    private void queueWriter() {
        if (!writerQueued && !closed) {
            writerQueued = true;
            scheduler.addWriter(this);
        }
    }

    private void updateInterest() {
        if (watch != null) {
            boolean deaf = inbox.isPaused() || reading.isMuted();
            watch.change((deaf ? 0 : Poller.READABLE) | (blocked ? Poller.WRITABLE : 0));
        }
    }

    /** Closes without a word to anybody. If {@code linger}, the socket stays until its output has arrived. */
    void free(boolean linger) {
        closed = true;
        open = false;
        events = Unbound.EVENTS;
        network.lanes.remove(this);
        opening.close();
        reading.cool();
        inbox.close();
        outbox.discard();
        if (watch != null) {
            watch.forget();
        }
        if (socket >= 0) {
            network.retire(socket, linger);
            socket = -1;
        }
    }
}
