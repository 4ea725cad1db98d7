package dev.weft.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;

/** One channel's place in an event loop. Its attachment is the {@link WeftIoHandler}. */
final class Registration implements IoRegistration, Runnable {
    /** The only operation and the only event: the channel wants a turn, and finds out by itself what there is to do. */
    enum Turn implements IoOps, IoEvent {
        INSTANCE
    }

    private final WeftIoHandler handler;
    private final AbstractWeftChannel.Handle handle;
    private boolean valid = true;
    private boolean queued;

    Registration(WeftIoHandler handler, AbstractWeftChannel.Handle handle) {
        this.handler = handler;
        this.handle = handle;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> T attachment() {
        return (T) handler;
    }

    @Override
    public long submit(IoOps turn) {
        if (valid && !queued) {
            queued = true;
            handler.enqueue(this);
        }
        return 0;
    }

    @Override
    public void run() {
        queued = false;
        if (valid) {
            handle.handle(this, Turn.INSTANCE);
        }
    }

    void closeChannel() {
        handle.close();
    }

    @Override
    public boolean isValid() {
        return valid;
    }

    @Override
    public boolean cancel() {
        boolean wasValid = valid;
        valid = false;
        handler.forget(this);
        return wasValid;
    }
}
