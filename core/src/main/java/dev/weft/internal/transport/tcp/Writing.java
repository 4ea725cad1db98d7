package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.TcpSockets;
import java.lang.foreign.MemorySegment;

/** When one lane writes: at once for a lone frame, and in its turn for a burst or for the socket's own frames. */
final class Writing implements Gathering.Output {
    private final TcpLane lane;
    private final Scheduler scheduler;
    private final Confirmations confirmations;
    private final Outbox outbox;
    private final Bursts bursts = new Bursts();
    private final Gathering gathering = new Gathering(this);
    private final long scratch;
    private boolean gathers;
    private long ackRequestEnd;
    private long position;

    /** Where the latest run of unhurried frames lies in the stream. The end is -1 once they have been hurried. */
    private long unhurriedStart;

    private long unhurriedEnd = -1;

    /** Frames may be reserved. */
    private boolean open;

    /** The socket is full, until the poller says otherwise. */
    private boolean blocked;

    /** The user was refused room, or left a frame with us, and waits to hear of a write. */
    private boolean waiting;

    private boolean queued;
    private boolean newsDue;
    private boolean stopped;
    private boolean closed;

    Writing(TcpLane lane, Network network, Confirmations confirmations) {
        this.lane = lane;
        this.confirmations = confirmations;
        scheduler = network.scheduler;
        scratch = network.scratch();
        outbox = new Outbox(network.pool, network.vectors);
    }

    /** Starts the stream on a socket that has just been attached. */
    void begin(byte[] preamble) {
        if (preamble.length > 0 && !outbox.begin(preamble)) {
            fail(-Errno.ENOMEM);
        }
        write();
    }

    void open() {
        if (!stopped && !open) {
            open = true;
            announce();
        }
    }

    /** Drops what is unwritten, and writes nothing more. */
    void stop() {
        stopped = true;
        open = false;
        blocked = false;
        outbox.discard();
    }

    void close() {
        stop();
        closed = true;
    }

    /** The peer's flush may be waiting to hear of frames that were delivered here. */
    void payLastDebts() {
        if (outbox.isEmpty() || holdsOnlyUnhurried()) {
            unhurriedEnd = -1;
            push();
        }
    }

    long position() {
        return position;
    }

    long released() {
        return Math.min(position, outbox.written());
    }

    int reservedLength() {
        return outbox.reservedLength();
    }

    boolean isBlocked() {
        return blocked;
    }

    void onSocketWritable() {
        if (blocked) {
            blocked = false;
            demand();
        }
    }

    /** One of the socket's own frames has come, which may be owed an answer. */
    void onSocketFrame(boolean confirmsFrames) {
        newsDue |= confirmsFrames;
        demand();
    }

    long reserve(int frameId, int length) {
        long body = open && !blocked && !confirmations.owesFrames() ? outbox.reserve(frameId, length) : 0;
        return body != 0 ? body : reserveAfterMakingRoom(frameId, length);
    }

    boolean lend(MemorySegment payload, long offset, int length, long epoch) {
        if (!open) {
            return false;
        }
        outbox.lend(payload, offset, length, epoch);
        // It leaves at once in any case, but a short frame behind it should wait for company.
        bursts.count(scheduler.round());
        return send(false);
    }

    void returnLent() {
        long result = outbox.returnBorrowed();
        if (result < 0) {
            fail(result);
        }
    }

    private long reserveAfterMakingRoom(int frameId, int length) {
        while (open && !blocked && makeRoom()) {
            payDebts();
            long body = confirmations.owesFrames() ? 0 : outbox.reserve(frameId, length);
            if (body != 0) {
                // The turn takes the buffer back if the reservation is abandoned.
                demand();
                return body;
            }
            write();
        }
        waiting = true;
        return 0;
    }

    boolean commit() {
        if (!open) {
            return false;
        }
        outbox.commit();
        boolean later = scheduler.isProgressing() || bursts.count(scheduler.round());
        if (!later && gathers && bursts.isOneOfMany()) {
            return sendGathered();
        }
        gathering.withdrawRequest();
        return send(later);
    }

    void commitDeferred() {
        if (open) {
            if (unhurriedEnd != outbox.queued()) {
                unhurriedStart = outbox.queued();
            }
            outbox.commit();
            position = outbox.queued();
            if (unhurriedEnd < 0) {
                scheduler.addLatecomer(this);
            }
            unhurriedEnd = position;
        }
    }

    /** Asks for a turn if unhurried frames have found no company. */
    void hurry() {
        unhurriedEnd = -1;
        if (!outbox.isEmpty()) {
            demand();
        }
    }

    private boolean holdsOnlyUnhurried() {
        return unhurriedEnd == outbox.queued() && unhurriedStart <= outbox.written();
    }

    void allowGathering() {
        gathers = true;
    }

    @Override
    public boolean requestPromptAcks(boolean wanted) {
        long body = outbox.reserve(TcpFrames.ACK_MODE, TcpFrames.ACK_MODE_LENGTH);
        if (body != 0) {
            Memory.putByte(body, wanted ? 1 : 0);
            outbox.commit();
            ackRequestEnd = outbox.queued();
        }
        return body != 0;
    }

    @Override
    public boolean isRequestTransmitted() {
        int unsent = TcpSockets.unsent(lane.socket(), scratch);
        return unsent >= 0 && outbox.written() - unsent >= ackRequestEnd;
    }

    @Override
    public void setNagle(boolean on) {
        TcpSockets.sendWithoutDelay(lane.socket(), !on);
    }

    private boolean sendGathered() {
        if (gathering.beforeWrite(System.nanoTime())) {
            demand();
        }
        boolean gone = send(false);
        gathering.afterWrite(System.nanoTime());
        return gone;
    }

    private boolean send(boolean later) {
        position = outbox.queued();
        if (later) {
            demand();
        } else {
            write();
        }
        boolean held = outbox.written() < position;
        waiting |= held;
        return !held;
    }

    int takeTurn() {
        long before = outbox.written();
        // It still counts as queued, so that the news of this write does not queue it again.
        push();
        queued = false;
        if (!newsDue || closed) {
            return outbox.written() == before ? 0 : 1;
        }
        newsDue = false;
        waiting = blocked;
        lane.events().onWritable();
        return 1;
    }

    /** Writes, and keeps the lane's turn only if there is news to tell. */
    void writeQuietly() {
        push();
        queued = false;
        if (newsDue) {
            demand();
        }
    }

    private void push() {
        if (!holdsOnlyUnhurried() || owesFrames()) {
            write();
        }
        if (!stopped) {
            gathering.end();
        }
    }

    private void write() {
        if (blocked || lane.socket() < 0 || stopped) {
            return;
        }
        do {
            if (owesFrames() && makeRoom()) {
                payDebts();
            }
            if (outbox.isEmpty() || stopped) {
                outbox.rest();
                break;
            }
            afterWrite(outbox.write(lane.socket()));
        } while (owesFrames() && !blocked && !stopped);
        lane.updateInterest();
    }

    private void afterWrite(long result) {
        if (result < 0 && !Errno.isTransient(result)) {
            fail(result);
        } else {
            blocked = !outbox.isEmpty();
            lane.onWritten(!blocked);
            if (waiting && result > 0) {
                announce();
            }
        }
    }

    private boolean owesFrames() {
        return confirmations.owesFrames() || lane.opening().owesAck();
    }

    private void payDebts() {
        lane.opening().pay(outbox);
        confirmations.pay(outbox, position);
    }

    private boolean makeRoom() {
        boolean made = outbox.makeRoom();
        if (!made) {
            fail(-Errno.ENOMEM);
        }
        return made;
    }

    private void fail(long result) {
        String peer = lane.opening().peer();
        lane.fail(
                result == Vectors.UNUSABLE_SEGMENT
                        ? Status.INVALID_BUFFER.withDetail("a buffer became unreadable while it was sent to " + peer)
                        : Failures.ofConnection(peer, result));
    }

    private void announce() {
        newsDue = true;
        demand();
    }

    /** Asks for a writing turn. */
    void demand() {
        if (!queued && !closed) {
            queued = true;
            scheduler.addWriter(this);
        }
    }
}
