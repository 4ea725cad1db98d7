package dev.weft.netty;

import dev.weft.ChannelWatch;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoOps;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/** The registration of one of Netty's own NIO channels, which the worker watches. */
final class NioRegistration implements IoRegistration, NioIoEvent, Runnable {
    private final WeftIoHandler handler;
    private final NioIoHandle handle;
    private final ChannelWatch watch;
    private final Key key = new Key();
    private volatile boolean cancelled;
    private int interest;
    private int ready;
    private int reported;

    /** Netty's channels read their interest from the attachment, which they take for a selector's key. */
    private final class Key extends SelectionKey {
        @Override
        public SelectableChannel channel() {
            return handle.selectableChannel();
        }

        @Override
        public Selector selector() {
            throw new UnsupportedOperationException("a Weft event loop does not show its selector");
        }

        @Override
        public boolean isValid() {
            return NioRegistration.this.isValid();
        }

        @Override
        public void cancel() {
            NioRegistration.this.cancel();
        }

        @Override
        public int interestOps() {
            return interest;
        }

        @Override
        public SelectionKey interestOps(int operations) {
            submit(NioIoOps.valueOf(operations));
            return this;
        }

        @Override
        public int readyOps() {
            return reported;
        }
    }

    NioRegistration(WeftIoHandler handler, NioIoHandle handle) {
        this.handler = handler;
        this.handle = handle;
        watch = handler.worker.watch(handle.selectableChannel(), this::onReady);
    }

    private void onReady(int operations) {
        if (ready == 0) {
            handler.enqueue(this);
        }
        ready |= operations;
    }

    @Override
    public void run() {
        reported = ready & interest;
        ready = 0;
        if (reported == 0 || !isValid()) {
            return;
        }
        try {
            handle.handle(this, this);
        } catch (RuntimeException | Error failure) {
            // An exception that escaped from here would end the event loop, and all its other channels with it.
            InternalLoggerFactory.getInstance(NioRegistration.class).warn("Closing {}", handle, failure);
            closeChannel();
        }
    }

    void closeChannel() {
        cancel();
        try {
            handle.close();
        } catch (Exception failure) {
            InternalLoggerFactory.getInstance(NioRegistration.class).debug("Cannot close {}", handle, failure);
        }
    }

    @Override
    public NioIoOps ops() {
        return NioIoOps.valueOf(reported);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> T attachment() {
        return (T) key;
    }

    @Override
    public long submit(IoOps ops) {
        if (!isValid()) {
            return -1;
        }
        interest = ((NioIoOps) ops).value();
        handler.inEventLoop(() -> watch.setInterest(interest));
        return interest;
    }

    @Override
    public boolean isValid() {
        return !cancelled && handle.selectableChannel().isOpen();
    }

    @Override
    public boolean cancel() {
        if (cancelled) {
            return false;
        }
        cancelled = true;
        handler.inEventLoop(() -> {
            watch.close();
            handler.deregister(this);
        });
        return true;
    }
}
