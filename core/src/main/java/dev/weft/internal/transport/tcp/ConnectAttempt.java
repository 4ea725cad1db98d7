package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** An outgoing connection with a deadline. Its handler gets exactly one call, unless it is cancelled. */
final class ConnectAttempt implements ChannelConnector.Handler, Runnable {
    private final InetSocketAddress target;
    private final long timeoutNanos;
    private final ChannelConnector.Handler handler;
    private final ChannelConnector connector;
    private final EventLoop.Timer deadline;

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
            ChannelConnector.Handler handler) {
        this.target = target;
        this.timeoutNanos = timeoutNanos;
        this.handler = handler;
        connector = stack.channels.connect(target, source, stack.options.socket, this);
        deadline = stack.loop.schedule(timeoutNanos, this);
    }

    @Override
    public void onConnected(ByteChannel channel, InetSocketAddress local) {
        deadline.cancel();
        handler.onConnected(channel, local);
    }

    @Override
    public void onFailed(Status reason) {
        deadline.cancel();
        handler.onFailed(reason);
    }

    /** Gives up at the deadline. */
    @Override
    public void run() {
        connector.cancel();
        handler.onFailed(Failures.connectTimeout(SocketAddresses.describe(target) + " did not answer", timeoutNanos));
    }

    void cancel() {
        connector.cancel();
        deadline.cancel();
    }
}
