package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A channel's endpoint with its two directions, and the ways to end it. */
final class Connection {
    final Endpoint endpoint;
    final Reader reader;
    final Writer writer;

    private final WeftChannel channel;
    private final WeftIoHandler handler;

    Connection(WeftChannel channel, WeftIoHandler handler, Endpoint endpoint) {
        this.channel = channel;
        this.handler = handler;
        this.endpoint = endpoint;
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

    /**
     * Closes as {@code SO_LINGER} says: with 0 by a reset, and otherwise after delivering what has been written.
     *
     * @return a future that is done when the caller of close need wait no longer
     */
    ChannelFuture close(int lingerSeconds) {
        if (lingerSeconds == 0) {
            endpoint.abort();
            // This sends nothing any more, and frees the send buffer.
            writer.handOver();
            return channel.newSucceededFuture();
        }
        writer.handOver();
        if (lingerSeconds < 0) {
            handler.afterClose(endpoint.close(), () -> {});
            return channel.newSucceededFuture();
        }
        ChannelPromise lingered = channel.newPromise();
        handler.afterClose(endpoint.close(), lingered::trySuccess);
        Future<?> limit = channel.eventLoop().schedule(() -> lingered.trySuccess(), lingerSeconds, TimeUnit.SECONDS);
        return lingered.addListener(_ -> limit.cancel(false));
    }
}
