package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.PlainSocket;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connect in progress: by Weft, by plain TCP, or by one after the other. Any failure of its promise, including a timeout or
 * a cancellation, closes the channel.
 */
final class ConnectAttempt {
    final ChannelPromise promise;
    private final WeftChannel channel;
    private final WeftIoHandler handler;
    private final InetSocketAddress remote;
    private final @Nullable InetSocketAddress local;
    private final boolean mayFallBack;

    // One way is being tried at a time.
    private @Nullable Endpoint endpoint;
    private @Nullable Request flush;
    private @Nullable PlainSocket socket;
    private @Nullable PlainConnection plain;
    private boolean fellBack;

    /** @throws WeftException if it fails at once */
    ConnectAttempt(
            WeftChannel channel,
            WeftIoHandler handler,
            InetSocketAddress remote,
            @Nullable InetSocketAddress local,
            ChannelPromise promise) {
        this.channel = channel;
        this.handler = handler;
        this.remote = remote;
        this.local = local;
        this.promise = promise.unvoid();
        OptionValues options = channel.options();
        // Whoever can disturb a connect could otherwise turn security off.
        mayFallBack = options.get(WeftChannelOption.PLAIN_FALLBACK) && !handler.secured;
        if (!options.get(WeftChannelOption.WEFT_SERVERS).test(remote)
                || (mayFallBack && handler.plainServers.contains(remote))) {
            connectPlain();
        } else {
            endpoint = handler.worker.connect(remote, channel.endpointOptions());
            flush = endpoint.flush().onCompletion(_ -> channel.markReady());
            if (mayFallBack) {
                schedule(options.get(WeftChannelOption.PLAIN_FALLBACK_MILLIS), this::onSilence);
            }
        }
        int millis = channel.config().getConnectTimeoutMillis();
        if (millis > 0) {
            schedule(
                    millis,
                    () -> this.promise.tryFailure(
                            new ConnectTimeoutException("connection timed out after " + millis + " ms: " + remote)));
        }
        this.promise.addListener(outcome -> {
            if (!outcome.isSuccess()) {
                channel.unsafe().close(channel.unsafe().voidPromise());
            }
        });
    }

    private void schedule(int millis, Runnable task) {
        Future<?> timer = channel.eventLoop().schedule(task, millis, TimeUnit.MILLISECONDS);
        promise.addListener(_ -> timer.cancel(false));
    }

    private void connectPlain() {
        socket = handler.worker.connectPlain(
                remote, local, operations -> Objects.requireNonNull(plain).accept(operations));
        // A Weft server that was only slow to answer may take no plain clients.
        plain = new PlainConnection(channel, socket, () -> handler.plainServers.remove(remote));
    }

    /** A server that waits for the end of a line, say, never answers Weft's first message. */
    private void onSilence() {
        if (flush != null && !flush.isDone()) {
            fallBack();
        }
    }

    private void fallBack() {
        abort();
        fellBack = true;
        try {
            connectPlain();
        } catch (WeftException failure) {
            fail(failure.status());
        }
    }

    /** Returns the connection once it has been made. Until then, and after failing the promise, it returns null. */
    @Nullable
    Connection poll() {
        if (endpoint != null && flush != null && flush.isDone()) {
            Status status = flush.status();
            // It has succeeded even if the server has already written and closed.
            if (status.isOk()
                    || status.equals(Status.CLOSED_BY_PEER)
                    || endpoint.stream().available() > 0) {
                return new StreamConnection(channel, handler, endpoint);
            }
            if (mayFallBack && (status.equals(Status.PROTOCOL_ERROR) || status.equals(Status.CONNECTION_RESET))) {
                fallBack();
            } else {
                fail(status);
            }
        } else if (socket != null && socket.status().isOk()) {
            if (fellBack) {
                handler.plainServers.add(remote);
            }
            return plain;
        } else if (socket != null && !socket.status().equals(Status.IN_PROGRESS)) {
            fail(socket.status());
        }
        return null;
    }

    private void fail(Status status) {
        promise.tryFailure(SocketExceptions.ofConnect(status, remote));
    }

    void abort() {
        if (endpoint != null) {
            endpoint.abort();
        }
        if (socket != null) {
            socket.close();
        }
        endpoint = null;
        flush = null;
        socket = null;
    }
}
