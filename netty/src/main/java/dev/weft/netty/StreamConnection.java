package dev.weft.netty;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.PromiseNotifier;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A channel's endpoint with its reader and writer. It implements half-close, close and {@code SO_LINGER}. */
final class StreamConnection implements Connection {
    private static final int DEFAULT_LINGER_SECONDS = 1;
    private static final Status LINGER_EXPIRED = Status.TIMED_OUT.withDetail("SO_LINGER passed before the delivery");

    final Endpoint endpoint;
    private final Reader reader;
    final Writer writer;

    private final WeftChannel channel;
    private final WeftIoHandler handler;
    private final ChannelPromise closed;

    StreamConnection(WeftChannel channel, WeftIoHandler handler, Endpoint endpoint) {
        this.channel = channel;
        this.handler = handler;
        this.endpoint = endpoint;
        closed = channel.newPromise();
        reader = new Reader(channel, handler.worker, endpoint.stream());
        writer = new Writer(channel, handler, endpoint);
    }

    @Override
    public Input input() {
        return reader;
    }

    @Override
    public List<String> lanes() {
        return endpoint.lanes();
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return endpoint.localAddress().orElse(null);
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return endpoint.remoteAddress().orElse(null);
    }

    @Override
    public List<X509Certificate> peerCertificates() {
        return endpoint.peerCertificates();
    }

    @Override
    public void onConnected() {
        writer.onConnected();
    }

    /**
     * Writes are notified on both sides of the read: a success must come before the reply to that write is read, and a failure
     * after the last bytes are read.
     */
    @Override
    public void handleReady() {
        notifyWrites();
        if (channel.isActive() && writer.hasPendingMessages()) {
            channel.resumeWriting();
        }
        if (channel.isActive()) {
            reader.handleReady();
        }
        notifyWrites();
    }

    @Override
    public void write(ChannelOutboundBuffer messages) throws IOException {
        writer.write(messages);
    }

    @Override
    public void onWritten(PendingWrite write) {
        writer.awaitDelivery(write);
    }

    @Override
    public void notifyWrites() {
        writer.deliveryTracker.notifyWrites();
    }

    /**
     * Ends the outgoing stream. Only a native peer's lack of half-close is reported from here, because the reader
     * reports every other failure.
     */
    @Override
    public void shutdownOutput() {
        writer.sendAll();
        endpoint.stream().finish().onCompletion(this::onFinished);
    }

    private void onFinished(Request finish) {
        Status status = finish.status();
        if (status.equals(Status.UNSUPPORTED) && channel.isOpen()) {
            channel.eventLoop()
                    .execute(() -> channel.pipeline().fireExceptionCaught(SocketExceptions.ofConnection(status)));
        }
    }

    @Override
    public void close(int lingerSeconds) {
        reader.close();
        if (lingerSeconds == 0) {
            endpoint.abort();
            // After the abort each send fails at once, so this only frees the send buffer.
            writer.sendAll();
        } else {
            writer.sendAll();
            handler.afterClose(endpoint.close(), () -> closed.trySuccess());
        }
        writer.deliveryTracker.schedule();
    }

    @Override
    public boolean delaysClose(int lingerSeconds) {
        return lingerSeconds > 0 || (lingerSeconds < 0 && !writer.hasDeliveredAll());
    }

    /**
     * Completes a close's promise as {@code SO_LINGER} says. If that is positive, the close succeeds only if everything
     * is delivered in time. If it is negative, the close always succeeds, as a socket's does; but it first waits
     * briefly for the delivery, because many programs write, close and exit without checking their writes.
     */
    @Override
    public void closeAndLinger(Runnable closeChannel, int seconds, ChannelPromise promise) {
        ChannelPromise delivery = channel.newPromise();
        writer.awaitDelivery(new PendingWrite(channel, delivery));
        closeChannel.run();
        notifyWrites();
        if (seconds > 0) {
            closed.addListener(_ -> delivery.addListener(new PromiseNotifier<>(false, promise)));
            scheduleTimeout(promise, seconds, () -> promise.tryFailure(SocketExceptions.ofConnection(LINGER_EXPIRED)));
        } else {
            delivery.addListener(_ -> promise.trySuccess());
            scheduleTimeout(promise, DEFAULT_LINGER_SECONDS, promise::trySuccess);
        }
    }

    private void scheduleTimeout(ChannelPromise promise, int seconds, Runnable onExpiry) {
        if (!promise.isDone()) {
            Future<?> timer = channel.eventLoop().schedule(onExpiry, seconds, TimeUnit.SECONDS);
            promise.addListener(_ -> timer.cancel(false));
        }
    }
}
