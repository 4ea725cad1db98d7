package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * How one lane gets its socket, and the CONN frames on it.
 *
 * <pre>
 * numbered   dialler: magic, REQUEST(number) -&gt;   acceptor: ACK   and only then may the dialler send
 * keyed      dialler: magic, REQUEST(the acceptor's key) -&gt;       and both may send at once
 * </pre>
 */
final class Opening implements Dialler.Outcome, Runnable {
    private static final byte[] NO_PREAMBLE = {};

    private final TcpLane lane;
    private final Network network;
    private @Nullable InetSocketAddress peer;
    private @Nullable Dialler dialler;
    private EventLoop.@Nullable Timer deadline;

    /** The port that has published a key for this lane, until the key is used or withdrawn. */
    private @Nullable DataPort expectedAt;

    private long ownKey;

    /** What a keyed greeting calls our listening address, or null if the socket is numbered. */
    private @Nullable InetSocketAddress keyedFrom;

    private long peerKey;
    private boolean acceptedByNumber;
    private boolean ackOwed;

    Opening(TcpLane lane, Network network) {
        this.lane = lane;
        this.network = network;
    }

    /** Names the peer in errors. */
    String peer() {
        return peer == null ? "the peer" : Failures.describe(peer);
    }

    /** Dials a numbered socket; throws if that fails at once. */
    void connect(InetSocketAddress target, @Nullable InetAddress source, long answerNanos) {
        await(target);
        InetSocketAddress local = source == null ? null : new InetSocketAddress(source, 0);
        dialler = new Dialler(network, target, local, answerNanos, this);
    }

    /** Dials a keyed socket; throws if that fails at once. */
    void connect(InetSocketAddress target, long key, InetSocketAddress listening) {
        withdrawKey();
        keyedFrom = listening;
        peerKey = key;
        connect(target, null, Long.MAX_VALUE);
    }

    /** Makes a key with which a peer can claim this lane at a port. */
    long expect(DataPort port) {
        expectedAt = port;
        ownKey = port.expect(lane);
        return ownKey;
    }

    /** Tells whether the lane still waits for the peer to dial its key. */
    boolean isExpecting() {
        return expectedAt != null;
    }

    /** Fails the lane unless it opens in time. */
    void await(InetSocketAddress from) {
        peer = from;
        deadline = network.poller.schedule(network.options.connectTimeout, this);
    }

    /** Takes a socket whose greeting has been read. */
    void accept(int socket, InetSocketAddress from, boolean keyed) {
        acceptedByNumber = !keyed;
        ackOwed = !keyed;
        adopt(socket, from, NO_PREAMBLE);
    }

    /** Takes a socket that needs no greeting, with the bytes that are still to be written on it. */
    void adopt(int socket, InetSocketAddress from, byte[] unwritten) {
        peer = from;
        lane.attach(socket, unwritten);
        open();
    }

    @Override
    public void onConnected(int socket, InetSocketAddress local) {
        if (keyedFrom != null) {
            lane.attach(socket, TcpFrames.greeting(true, peerKey, keyedFrom));
            open();
        } else {
            lane.attach(socket, TcpFrames.greeting(false, network.nextNumber(), network.ports.nameFor(local)));
        }
    }

    @Override
    public void onFailed(Status reason) {
        lane.fail(reason);
    }

    /** Gives up at the deadline. */
    @Override
    public void run() {
        lane.fail(Failures.lateness(peer() + " did not complete the connection", network.options.connectTimeout));
    }

    /** Returns what is wrong with a CONN frame that follows the greeting, or null. */
    @Nullable
    String onConnectionFrame(long body, int length) {
        if (length < TcpFrames.EVENT_LENGTH) {
            return "a CONN frame of " + length + " bytes";
        }
        int event = Memory.getInt(body);
        switch (event) {
            case TcpFrames.REQUEST -> ackOwed = true;
            case TcpFrames.ACK, TcpFrames.ACK_AND_REQUEST -> open();
            case TcpFrames.FINISH -> {
                // The peer only reads from now on, so a socket that we do not send on has no use left.
                if (acceptedByNumber && lane.position() == 0) {
                    lane.end(Failures.ofConnection(peer(), Inbox.END));
                }
            }
            default -> {
                return "a CONN frame with the unknown event " + Integer.toUnsignedString(event);
            }
        }
        return null;
    }

    boolean owesAck() {
        return ackOwed;
    }

    void pay(Outbox outbox) {
        long body = ackOwed ? outbox.reserve(TcpFrames.CONNECTION, TcpFrames.EVENT_LENGTH) : 0;
        if (body != 0) {
            Memory.putInt(body, TcpFrames.ACK);
            outbox.commit();
            ackOwed = false;
        }
    }

    /** Stops waiting for a socket. */
    void close() {
        withdrawKey();
        if (dialler != null) {
            dialler.cancel();
            dialler = null;
        }
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
    }

    private void open() {
        close();
        lane.open();
    }

    private void withdrawKey() {
        if (expectedAt != null) {
            expectedAt.withdraw(ownKey);
            expectedAt = null;
        }
    }
}
