package dev.weft.netty;

import io.netty.channel.ChannelProgressivePromise;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelProgressivePromise;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a write's promise in Netty's outbound buffer. That buffer completes a promise as soon as the message is
 * removed, and fails all its promises at a close. The real promise must instead wait for delivery, even past a close.
 */
final class PendingWrite extends DefaultChannelProgressivePromise {
    final ChannelPromise promise;

    /**
     * The stream position just after the last byte of this write. It is set once all its bytes are in the send buffer.
     */
    long end;

    private final WeftChannel owner;

    PendingWrite(WeftChannel channel, ChannelPromise promise) {
        super(channel);
        this.promise = promise;
        owner = channel;
    }

    @Override
    public boolean trySuccess(@Nullable Void result) {
        owner.connection().onWritten(this);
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
