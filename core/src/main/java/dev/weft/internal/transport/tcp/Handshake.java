package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Gets a lane its channel, and handles the CONN frames on it. Native UCX knows two kinds of socket:
 *
 * <pre>
 * numbered   client: magic, REQUEST(number)             server: ACK, and only then may the client send
 * keyed      client: magic, REQUEST(the server's key)   both may send at once
 * </pre>
 *
 * A connection by worker address is numbered, and one that a {@link TcpPairing} arranges is keyed. A control connection
 * that becomes a lane needs neither.
 */
final class Handshake implements ConnectAttempt.Handler, Runnable {
    private static final byte[] NO_PREAMBLE = {};

    /** A key that a data port has published for this lane. */
    private record Offer(DataPort port, long key) {}

    private final TcpStack stack;
    private final LaneSocket socket;
    private final FrameWriter writer;
    private @Nullable ConnectAttempt attempt;
    private EventLoop.@Nullable Timer deadline;
    private @Nullable Offer offer;

    /** The hello to send once connected, if the socket is keyed. */
    private byte @Nullable [] keyedHello;

    private boolean acceptedNumbered;

    Handshake(TcpStack stack, LaneSocket socket, FrameWriter writer) {
        this.stack = stack;
        this.socket = socket;
        this.writer = writer;
    }

    /** Connects a numbered socket, or throws a {@link WeftException} if that fails at once. */
    void connectNumbered(InetSocketAddress target, @Nullable InetAddress source, long timeoutNanos) {
        await(target);
        InetSocketAddress local = source == null ? null : new InetSocketAddress(source, 0);
        attempt = new ConnectAttempt(stack, target, local, timeoutNanos, this);
    }

    /** Connects a keyed socket, or throws a {@link WeftException} if that fails at once. */
    void connectKeyed(InetSocketAddress target, long peerKey, InetSocketAddress listening) {
        withdrawKey();
        keyedHello = TcpFrames.hello(true, peerKey, listening);
        await(target);
        attempt = new ConnectAttempt(stack, target, null, Long.MAX_VALUE, this);
    }

    /** Makes a key with which a peer can claim this lane at a port. */
    long offerKey(DataPort port) {
        offer = new Offer(port, port.expect(this));
        return offer.key();
    }

    /** Tells whether the lane still waits for the peer to connect with its key. */
    boolean isKeyOnOffer() {
        return offer != null;
    }

    /** Fails the lane unless it opens within the connect timeout. */
    void await(InetSocketAddress peer) {
        socket.setPeer(peer);
        deadline = stack.loop.schedule(stack.options.connectTimeout, this);
    }

    void acceptNumbered(ByteChannel channel, InetSocketAddress from) {
        acceptedNumbered = true;
        writer.oweConnectionAck();
        adopt(channel, from, NO_PREAMBLE);
    }

    void acceptKeyed(ByteChannel channel, InetSocketAddress from) {
        adopt(channel, from, NO_PREAMBLE);
    }

    /** Takes a channel that needs no hello, with the bytes that are still to be written on it. */
    void adopt(ByteChannel channel, InetSocketAddress peer, byte[] unwritten) {
        socket.setPeer(peer);
        attach(channel, unwritten);
        open();
    }

    @Override
    public void onConnected(ByteChannel channel, InetSocketAddress local) {
        if (keyedHello != null) {
            attach(channel, keyedHello);
            open();
        } else {
            attach(channel, TcpFrames.hello(false, stack.nextNumber(), stack.ports.nameFor(local)));
        }
    }

    @Override
    public void onFailed(Status reason) {
        cancel();
        socket.fail(reason);
    }

    /** Gives up at the deadline. */
    @Override
    public void run() {
        onFailed(Failures.connectTimeout(
                socket.peer() + " did not complete the connection", stack.options.connectTimeout));
    }

    /** Takes a CONN frame that follows the hello. Returns why the lane ends, or null. */
    @Nullable
    Status onConnectionFrame(long body, int length) {
        if (length < TcpFrames.EVENT_LENGTH) {
            return Failures.violation(socket.peer(), "a CONN frame of " + length + " bytes");
        }
        int event = Memory.getInt(body);
        switch (event) {
            case TcpFrames.REQUEST -> writer.oweConnectionAck();
            case TcpFrames.ACK, TcpFrames.ACK_AND_REQUEST -> open();
            case TcpFrames.FINISH -> {
                // The peer only reads from now on, so a socket that we do not send on has no use left.
                if (acceptedNumbered && writer.position() == 0) {
                    return Failures.closedBy(socket.peer());
                }
            }
            default -> {
                return Failures.violation(
                        socket.peer(), "a CONN frame with the unknown event " + Integer.toUnsignedString(event));
            }
        }
        writer.requestTurn();
        return null;
    }

    /** Stops waiting for a channel or an answer. */
    void cancel() {
        withdrawKey();
        if (attempt != null) {
            attempt.cancel();
            attempt = null;
        }
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
    }

    private void attach(ByteChannel channel, byte[] preamble) {
        if (socket.attach(channel)) {
            writer.begin(preamble);
        }
    }

    private void open() {
        cancel();
        if (socket.open()) {
            writer.announceWritable();
        }
    }

    private void withdrawKey() {
        if (offer != null) {
            offer.port().withdraw(offer.key());
            offer = null;
        }
    }
}
