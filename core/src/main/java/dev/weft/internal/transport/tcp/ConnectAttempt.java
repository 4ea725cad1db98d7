package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.ChannelHandshake;
import dev.weft.internal.security.Role;
import dev.weft.internal.security.TlsChannel;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An outgoing connection, with its TLS handshake if the worker is secured. The deadline is for the peer's host to accept,
 * since a worker that is only busy is no reason to try another address.
 */
final class ConnectAttempt implements ChannelConnector.Handler, ChannelHandshake.Handler, Runnable {
    private static final byte[] NO_REFUSAL = {};

    /** Gets one of the inherited calls, unless the attempt is cancelled. */
    interface Handler extends ChannelConnector.Handler {
        /** The peer's host has accepted. */
        default void onReached() {}
    }

    private final TcpStack stack;
    private final InetSocketAddress target;
    private final @Nullable InetSocketAddress source;
    private final long timeoutNanos;
    private final Handler handler;

    /** The deadline; or before there is a connector, the start of a delayed attempt. */
    private final EventLoop.Timer timer;

    private @Nullable ChannelConnector connector;
    private @Nullable ChannelHandshake handshake;
    private @Nullable InetSocketAddress local;
    private final Retries retries = new Retries();

    private long startNanos;

    /** It is among the {@link OutgoingHandshakes}. */
    private boolean entered;

    /**
     * Starts connecting.
     *
     * @param source the local address to use, or null for the system's choice
     * @throws WeftException if it fails at once
     */
    ConnectAttempt(
            TcpStack stack,
            InetSocketAddress target,
            @Nullable InetSocketAddress source,
            long timeoutNanos,
            Handler handler) {
        this.stack = stack;
        this.target = target;
        this.source = source;
        this.timeoutNanos = timeoutNanos;
        this.handler = handler;
        timer = stack.loop.newTimer(this);
        entered = stack.security != null;
        if (!entered || stack.outgoingHandshakes.enter(target, this)) {
            connect();
        }
    }

    /** Starts from the event loop, because the caller may be closing another lane, which must report nothing. */
    void onTurn() {
        timer.start(0);
        stack.loop.pollSoon();
    }

    private void connect() {
        startNanos = stack.loop.nanoTime();
        retries.onStart(startNanos);
        try {
            connector = stack.channels.connect(target, source, stack.options.socket, this);
        } catch (WeftException failure) {
            cancel();
            throw failure;
        }
        timer.start(timeoutNanos);
    }

    @Override
    public void run() {
        if (connector != null) {
            onFailed(Failures.connectTimeout(SocketAddresses.describe(target) + " did not answer", timeoutNanos));
            return;
        }
        try {
            connect();
        } catch (WeftException failure) {
            onFailed(failure.status());
        }
    }

    @Override
    public void onConnected(ByteChannel channel, InetSocketAddress from) {
        timer.cancel();
        handler.onReached();
        if (stack.security == null) {
            handler.onConnected(channel, from);
            return;
        }
        local = from;
        Role role = new Role(true, stack.uuid, target);
        try {
            handshake = new ChannelHandshake(
                    stack.security, stack.loop, role, channel, SocketAddresses.describe(target), NO_REFUSAL, this);
        } catch (WeftException refused) {
            channel.close();
            onFailed(refused.status());
        }
    }

    @Override
    public void onSecured(TlsChannel channel) {
        cancel();
        handler.onConnected(channel, Objects.requireNonNull(local));
    }

    @Override
    public void onFailed(Status reason) {
        if (handshake != null && mayStartAgain(handshake, reason)) {
            retries.onRetry(reason);
            handshake = null;
            connector = null;
            onTurn();
            return;
        }
        cancel();
        handler.onFailed(retries.explain(reason));
    }

    /** A server that is crowded, or shares its port, drops a handshake that is slow. Nothing else has been sent yet. */
    private boolean mayStartAgain(ChannelHandshake failed, Status reason) {
        long now = stack.loop.nanoTime();
        return (reason.equals(Status.CONNECTION_RESET) && now - startNanos >= PendingAccepts.EXCESS_NANOS_WHEN_FULL)
                || (failed.hasSeenPlaintext() && retries.take(now));
    }

    /** Frees whatever has not been handed over. Twice is harmless. */
    void cancel() {
        timer.cancel();
        if (connector != null) {
            connector.cancel();
        }
        if (handshake != null) {
            handshake.close();
        }
        if (entered) {
            entered = false;
            stack.outgoingHandshakes.leave(target, this);
        }
    }
}
