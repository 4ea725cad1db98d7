package dev.weft.internal.transport.tcp;

import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;

/**
 * Keeps the channel of a closed lane until its output has arrived. Closed any sooner, the socket would answer the
 * peer's next byte with a reset and drop that output.
 */
final class LingeringClose implements ByteChannel.Handler, Runnable {
    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

    private final TcpStack stack;
    private final ByteChannel channel;
    private final EventLoop.Timer timer;
    private final long startNanos;
    private long pauseNanos = FIRST_PAUSE_NANOS;

    /** @throws WeftException if the channel cannot be served, which leaves it open */
    LingeringClose(TcpStack stack, ByteChannel channel) {
        this.stack = stack;
        this.channel = channel;
        channel.register(stack.loop, this);
        channel.shutdownOutput();
        startNanos = stack.loop.nanoTime();
        timer = stack.loop.schedule(pauseNanos, this);
    }

    @Override
    public void onReady(int events) {
        if (channel.discardInput() < 0) {
            close();
        }
    }

    /** Checks again after a pause, since no event says that the output has arrived. */
    @Override
    public void run() {
        if (stack.loop.nanoTime() - startNanos < stack.options.closeTimeout && channel.hasUndeliveredOutput()) {
            pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
            timer.start(pauseNanos);
        } else {
            close();
        }
    }

    void close() {
        stack.lingering.remove(this);
        timer.cancel();
        channel.close();
    }
}
