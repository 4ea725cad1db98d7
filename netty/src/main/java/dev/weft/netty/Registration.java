package dev.weft.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;

/** A channel's registration with an event loop. Its attachment is the {@link WeftIoHandler}. */
final class Registration implements IoRegistration, Runnable {
    /** The only operation and the only event. It marks a channel as ready; the channel itself finds out for what. */
    enum Ready implements IoOps, IoEvent {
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
    public long submit(IoOps ops) {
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
            handle.handle(this, Ready.INSTANCE);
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
        handler.deregister(this);
        return wasValid;
    }
}
