package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.PromiseNotifier;
import java.util.concurrent.TimeUnit;

/** A channel's endpoint with its two directions, and the ways to end it. */
final class Connection {
    private static final int DEFAULT_LINGER_SECONDS = 1;
    private static final Status LINGER_EXPIRED = Status.TIMED_OUT.withDetail("SO_LINGER passed before the delivery");

    final Endpoint endpoint;
    final Reader reader;
    final Writer writer;

    private final WeftChannel channel;
    private final WeftIoHandler handler;
    private final ChannelPromise closed;

    Connection(WeftChannel channel, WeftIoHandler handler, Endpoint endpoint) {
        this.channel = channel;
        this.handler = handler;
        this.endpoint = endpoint;
        closed = channel.newPromise();
        reader = new Reader(channel, handler.worker, endpoint.stream());
        writer = new Writer(channel, handler, endpoint);
    }

    /** Ends the output. Other failures show in the input; that a native peer cannot be told would go unnoticed. */
    void finish() {
        writer.handOver();
        endpoint.stream().finish().onCompletion(this::onFinished);
    }

    private void onFinished(Request finish) {
        Status status = finish.status();
        if (status.equals(Status.UNSUPPORTED) && channel.isOpen()) {
            channel.eventLoop().execute(() -> channel.pipeline().fireExceptionCaught(Failures.ofConnection(status)));
        }
    }

    /** Closes as {@code SO_LINGER} says: with 0 by a reset, and otherwise after delivering the send buffer. */
    void close(int lingerSeconds) {
        if (lingerSeconds == 0) {
            endpoint.abort();
            // This sends nothing any more, and frees the send buffer.
            writer.handOver();
        } else {
            writer.handOver();
            handler.afterClose(endpoint.close(), () -> closed.trySuccess());
        }
        writer.deliveries.schedule();
    }

    /** Returns a future for the delivery of all that the send buffer has taken. Call it before {@link #close}. */
    ChannelFuture delivery() {
        ChannelPromise delivered = channel.newPromise();
        writer.awaitDelivery(new PendingWrite(channel, delivered));
        return delivered;
    }

    /**
     * Completes a close's promise as {@code SO_LINGER} says. Above 0, it succeeds only if all is delivered in time. Below,
     * it succeeds as a socket's does, and each write reports for itself; but it gives the send buffer a moment, for
     * programs that write without looking, close and exit.
     */
    void linger(int seconds, ChannelFuture delivery, ChannelPromise promise) {
        if (seconds > 0) {
            closed.addListener(_ -> delivery.addListener(new PromiseNotifier<>(false, promise)));
            limit(promise, seconds, () -> promise.tryFailure(Failures.ofConnection(LINGER_EXPIRED)));
        } else {
            delivery.addListener(_ -> promise.trySuccess());
            limit(promise, DEFAULT_LINGER_SECONDS, promise::trySuccess);
        }
    }

    private void limit(ChannelPromise promise, int seconds, Runnable onExpiry) {
        if (!promise.isDone()) {
            Future<?> timer = channel.eventLoop().schedule(onExpiry, seconds, TimeUnit.SECONDS);
            promise.addListener(_ -> timer.cancel(false));
        }
    }
}
