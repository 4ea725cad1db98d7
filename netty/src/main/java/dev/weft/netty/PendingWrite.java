package dev.weft.netty;

import io.netty.channel.ChannelProgressivePromise;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelProgressivePromise;
import org.jspecify.annotations.Nullable;

/**
 * What Netty's outbound buffer holds in place of a write's promise. That buffer completes a promise as it gives up the
 * message, and fails all that it holds at a close; but the real one must wait for the delivery, even beyond a close.
 */
final class PendingWrite extends DefaultChannelProgressivePromise {
    final ChannelPromise promise;

    /** The position in the stream behind its last byte, once that is in the send buffer. */
    long end;

    private final WeftChannel owner;

    PendingWrite(WeftChannel channel, ChannelPromise promise) {
        super(channel);
        this.promise = promise;
        owner = channel;
    }

    @Override
    public boolean trySuccess(@Nullable Void result) {
        owner.connection().writer.awaitDelivery(this);
        return true;
    }

    @Override
    public boolean tryFailure(Throwable cause) {
        promise.tryFailure(cause);
        return true;
    }

    @Override
    public boolean setUncancellable() {
        return promise.setUncancellable();
    }

    @Override
    public boolean tryProgress(long progress, long total) {
        return promise instanceof ChannelProgressivePromise progressive && progressive.tryProgress(progress, total);
    }
}
