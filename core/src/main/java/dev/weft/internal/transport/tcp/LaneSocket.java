package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The channel under one lane, and the state that the lane's reading and writing share. It keeps the channel's interest
 * in events in step with that state.
 */
final class LaneSocket {
    private enum State {
        /** There is no channel yet. */
        CONNECTING,
        /** Only the socket's own frames may be sent. */
        HANDSHAKING,
        OPEN,
        /** Nothing more is written. The lane ends once it has delivered what has arrived. */
        FAILED,
        CLOSED
    }

    private final TcpStack stack;
    private final ByteChannel.Handler handler;
    private final ReadPolicy readPolicy;
    private final LivenessMonitor.Entry liveness;
    private State state = State.CONNECTING;
    private @Nullable ByteChannel channel;
    private @Nullable InetSocketAddress peer;
    private @Nullable Status failure;

    /** The user has refused a frame. */
    private boolean inputPaused;

    /** The channel took less than it was offered, and has not been reported writable since. */
    private boolean outputBlocked;

    LaneSocket(TcpStack stack, ByteChannel.Handler handler, ReadPolicy readPolicy) {
        this.stack = stack;
        this.handler = handler;
        this.readPolicy = readPolicy;
        liveness = stack.liveness.new Entry(this);
    }

    /** Returns the channel, from {@link #attach} until {@link #close}. */
    ByteChannel channel() {
        return Objects.requireNonNull(channel);
    }

    boolean hasChannel() {
        return channel != null;
    }

    /** Names the peer in errors. */
    String peer() {
        return peer == null ? "the peer" : SocketAddresses.describe(peer);
    }

    @Nullable
    InetAddress peerHost() {
        return peer == null ? null : peer.getAddress();
    }

    void setPeer(InetSocketAddress peer) {
        this.peer = peer;
    }

    /** Returns why the lane will end, if it has failed. */
    @Nullable
    Status failure() {
        return failure;
    }

    /** Tells whether the user may send. */
    boolean isOpen() {
        return state == State.OPEN;
    }

    /** Tells whether there is a channel that has not failed. */
    boolean isConnected() {
        return state == State.OPEN || state == State.HANDSHAKING;
    }

    boolean isClosed() {
        return state == State.CLOSED;
    }

    boolean isInputPaused() {
        return inputPaused;
    }

    void setInputPaused(boolean paused) {
        inputPaused = paused;
    }

    boolean isOutputBlocked() {
        return outputBlocked;
    }

    /** Takes a connected channel. Returns false if that has failed the lane. */
    boolean attach(ByteChannel connected) {
        channel = connected;
        state = State.HANDSHAKING;
        try {
            connected.register(stack.loop, handler);
        } catch (WeftException refused) {
            fail(refused.status());
            return false;
        }
        // The liveness monitor needs several probes within the timeout. Set any sooner, this would cut connecting
        // short.
        connected.limitBackoff(stack.options.peerTimeout / 4);
        return true;
    }

    /** Lets the user send, and returns whether that is a change. */
    boolean open() {
        boolean opens = state == State.HANDSHAKING;
        if (opens) {
            state = State.OPEN;
        }
        return opens;
    }

    /** Notes a write that did not fail. An answer is likely to follow, unless the peer is not reading. */
    void onWritten(boolean allTaken) {
        outputBlocked = !allTaken;
        liveness.monitor();
        if (allTaken && !inputPaused) {
            readPolicy.expectInput();
        }
    }

    /** Notes that the channel is writable, and returns whether output was waiting for that. */
    boolean onWritable() {
        boolean wasBlocked = outputBlocked;
        outputBlocked = false;
        return wasBlocked;
    }

    void updateInterest() {
        int interest = (!inputPaused && readPolicy.needsEvents() ? ByteChannel.READABLE : 0)
                | (outputBlocked ? ByteChannel.WRITABLE : 0);
        if (channel != null && !channel.setInterest(interest)) {
            fail(channel.lastError("cannot watch the socket to " + peer()));
        }
    }

    /** Stops all writing, and has a later read turn end the lane. Only the first reason counts. */
    void fail(Status reason) {
        if (state == State.FAILED || state == State.CLOSED) {
            return;
        }
        state = State.FAILED;
        failure = reason;
        outputBlocked = false;
        if (channel != null) {
            channel.shutdownOutput();
        }
        updateInterest();
        readPolicy.requestTurn();
    }

    /** Closes the channel; if {@code linger}, only after its output has arrived. */
    void close(boolean linger) {
        state = State.CLOSED;
        outputBlocked = false;
        readPolicy.stopPolling();
        if (channel != null) {
            if (linger) {
                stack.closeAfterOutput(channel);
            } else {
                channel.close();
            }
            channel = null;
        }
    }
}
