package dev.weft.internal.worker;

import dev.weft.ChannelWatch;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.request.OwnershipGuard;
import java.nio.channels.SelectableChannel;
import java.util.function.IntConsumer;

/** A {@link ChannelWatch}. */
public final class DefaultChannelWatch implements ChannelWatch {
    private final OwnershipGuard guard;
    private final Readiness readiness;
    private final EventLoop.Watch watch;
    private boolean closed;

    DefaultChannelWatch(Engine engine, SelectableChannel channel, IntConsumer onReady) {
        guard = engine.requests.guard;
        readiness = new Readiness(engine, onReady);
        watch = engine.fabric.loop().watch(channel, readiness::report);
    }

    @Override
    public void setInterest(int operations) {
        OwnershipGuard.Token token = guard.enter();
        try {
            if (!closed) {
                watch.setInterest(operations);
                readiness.setInterest(operations);
            }
        } finally {
            token.exit();
        }
    }

    @Override
    public void close() {
        OwnershipGuard.Token token = guard.enterEvenIfClosed();
        try {
            closed = true;
            readiness.setInterest(0);
            watch.cancel();
        } finally {
            token.exit();
        }
    }
}
