package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connect in progress. Any failure of its promise, including a timeout or a cancellation, closes the channel. */
final class ConnectAttempt {
    final ChannelPromise promise;

    private final Endpoint endpoint;
    private final InetSocketAddress remote;
    private final Request flush;

    ConnectAttempt(WeftChannel channel, Endpoint endpoint, InetSocketAddress remote, ChannelPromise promise) {
        this.endpoint = endpoint;
        this.remote = remote;
        this.promise = promise.unvoid();
        flush = endpoint.flush().onCompletion(_ -> channel.markReady());
        int millis = channel.config().getConnectTimeoutMillis();
        if (millis > 0) {
            Future<?> timeout = channel.eventLoop().schedule(() -> timeOut(millis), millis, TimeUnit.MILLISECONDS);
            this.promise.addListener(_ -> timeout.cancel(false));
        }
        this.promise.addListener(outcome -> {
            if (!outcome.isSuccess()) {
                channel.unsafe().close(channel.unsafe().voidPromise());
            }
        });
    }

    private void timeOut(int millis) {
        promise.tryFailure(new ConnectTimeoutException("connection timed out after " + millis + " ms: " + remote));
    }

    boolean isDone() {
        return flush.isDone();
    }

    /** Returns why it failed, or null. It has succeeded even if the server has already written and closed. */
    @Nullable
    IOException failure() {
        Status status = flush.status();
        boolean reached = status.isOk()
                || status.equals(Status.CLOSED_BY_PEER)
                || endpoint.stream().available() > 0;
        return reached ? null : SocketExceptions.ofConnect(status, remote);
    }
}
