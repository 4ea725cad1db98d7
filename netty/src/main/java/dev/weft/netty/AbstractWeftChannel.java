package dev.weft.netty;

import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What both kinds of channel share: registration, turns in the event loop, and the wish to read. */
abstract class AbstractWeftChannel extends AbstractChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    /** Whether the pipeline has asked for a read that has brought nothing yet. */
    boolean readPending;

    private volatile boolean open = true;
    private volatile @Nullable EventLoop home;
    private @Nullable WeftIoHandler handler;
    private @Nullable IoRegistration registration;

    AbstractWeftChannel(@Nullable Channel parent) {
        super(parent);
    }

    /** Does whatever has become possible. */
    abstract void takeTurn();

    /** Gives up the endpoint or the listener. It is called once. */
    abstract void release();

    /** Completes a registration, now or later. The pipeline hears of it then. */
    void finishRegistering(ChannelPromise promise) {
        promise.setSuccess();
    }

    /** Asks for {@link #takeTurn()} to be called soon. It is safe in a worker's callback. */
    final void requestTurn() {
        if (registration != null) {
            registration.submit(Registration.Turn.INSTANCE);
        }
    }

    /** Returns the handler, and ties the channel to its event loop: endpoints and listeners cannot change workers. */
    final WeftIoHandler settle() {
        home = eventLoop();
        return Objects.requireNonNull(handler, "the channel is not registered");
    }

    final void onAutoReadCleared() {
        if (!isRegistered() || eventLoop().inEventLoop()) {
            readPending = false;
        } else {
            eventLoop().execute(() -> readPending = false);
        }
    }

    final boolean wantsRead() {
        return readPending || config().isAutoRead();
    }

    static InetSocketAddress resolved(SocketAddress address) {
        if (!(address instanceof InetSocketAddress internet)) {
            throw new UnsupportedAddressTypeException();
        }
        if (internet.isUnresolved()) {
            throw new UnresolvedAddressException();
        }
        return internet;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return (InetSocketAddress) super.localAddress();
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return (InetSocketAddress) super.remoteAddress();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected boolean isCompatible(EventLoop loop) {
        return loop instanceof IoEventLoop io && io.isCompatible(Handle.class) && (home == null || home == loop);
    }

    @Override
    protected void doRegister(ChannelPromise promise) {
        ((IoEventLoop) eventLoop()).register(new Handle()).addListener(registered -> {
            if (!registered.isSuccess()) {
                promise.setFailure(registered.cause());
                return;
            }
            registration = (IoRegistration) registered.getNow();
            handler = registration.attachment();
            promise.addListener(outcome -> {
                if (outcome.isSuccess()) {
                    requestTurn();
                } else {
                    doDeregister();
                }
            });
            try {
                finishRegistering(promise);
            } catch (RuntimeException failure) {
                promise.tryFailure(failure);
            }
        });
    }

    @Override
    protected void doDeregister() {
        if (registration != null) {
            registration.cancel();
            registration = null;
        }
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doClose() {
        if (open) {
            open = false;
            release();
        }
    }

    /** The channel as its event loop sees it. */
    final class Handle implements IoHandle {
        @Override
        public void handle(IoRegistration source, IoEvent turn) {
            try {
                if (open) {
                    takeTurn();
                }
            } catch (RuntimeException | Error failure) {
                // Whatever escaped from here would end the event loop, with all its other channels.
                pipeline().fireExceptionCaught(failure);
                close();
            }
        }

        @Override
        public void close() {
            unsafe().close(unsafe().voidPromise());
        }
    }
}
