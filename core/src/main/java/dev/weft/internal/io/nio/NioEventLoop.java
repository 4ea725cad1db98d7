package dev.weft.internal.io.nio;

import dev.weft.WeftException;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.io.loop.SystemEventLoop;
import dev.weft.internal.memory.BufferViews;
import java.nio.channels.SelectableChannel;
import java.util.function.IntConsumer;

/** An event loop on one of the JDK's selectors. */
public final class NioEventLoop extends SystemEventLoop {
    final ChannelSelector selector;
    final BufferViews views = new BufferViews();

    /** @throws WeftException if the process is out of descriptors */
    public NioEventLoop() {
        selector = new ChannelSelector(this);
    }

    @Override
    public Watch watch(SelectableChannel channel, IntConsumer handler) {
        return selector.watch(channel, handler);
    }

    @Override
    protected int eventsOfSleep() {
        return selector.fetched();
    }

    /** Any selection uses up the selector's wake-up, so only the flag says that there was one. */
    @Override
    protected int serveEvents() {
        int count = selector.serve();
        if (isWoken()) {
            onWokenUp();
            count++;
        }
        return count;
    }

    @Override
    public boolean arm() {
        return prepareToSleep() && !selector.hasEvents();
    }

    @Override
    public boolean armForSleep() {
        return prepareToSleep();
    }

    @Override
    public void sleep(long timeoutNanos) {
        long deadline = nextDeadline();
        long nanos = deadline == NEVER ? timeoutNanos : Math.min(timeoutNanos, deadline - elapsed());
        if (!isClosed() && !isWoken() && nanos > 0) {
            selector.sleep(nanos);
        }
        pollSoon();
    }

    @Override
    public int descriptor() {
        throw new UnsupportedOperationException(
                "a worker has no descriptor on the portable path: " + NativeAccess.whyUnavailable());
    }

    @Override
    protected void raiseWakeUp() {
        selector.wakeUp();
    }

    @Override
    protected void release() {
        selector.close();
    }
}
