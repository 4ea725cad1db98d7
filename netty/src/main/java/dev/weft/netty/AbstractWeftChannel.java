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

/** What both kinds of channel share: registration with the event loop, readiness, and whether a read is pending. */
abstract class AbstractWeftChannel extends AbstractChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    /** Whether the pipeline has asked for a read and has not received anything since. */
    boolean readPending;

    private volatile boolean open = true;
    private volatile @Nullable EventLoop pinnedLoop;
    private @Nullable WeftIoHandler handler;
    private @Nullable IoRegistration registration;

    AbstractWeftChannel(@Nullable Channel parent) {
        super(parent);
    }

    /** Does the I/O that is possible now. The event loop calls it, outside the worker, after {@link #markReady()}. */
    abstract void handleReady();

    /** Closes the endpoint or the listener. It is called once. */
    abstract void release();

    /** Completes the promise of a registration, now or later. Netty fires {@code channelRegistered} only then. */
    void finishRegistering(ChannelPromise promise) {
        promise.setSuccess();
    }

    /** Is called on any thread. */
    void onOptionChanged() {}

    /** Asks for {@link #handleReady()} to be called soon. It is safe in a worker's callback. */
    final void markReady() {
        if (registration != null) {
            registration.submit(Registration.Ready.INSTANCE);
        }
    }

    /** Returns the handler, and ties the channel to its event loop: endpoints and listeners cannot change workers. */
    final WeftIoHandler pinToEventLoop() {
        pinnedLoop = eventLoop();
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
        return loop instanceof IoEventLoop io
                && io.isCompatible(Handle.class)
                && (pinnedLoop == null || pinnedLoop == loop);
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
                    markReady();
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
        public void handle(IoRegistration source, IoEvent event) {
            try {
                if (open) {
                    handleReady();
                }
            } catch (RuntimeException | Error failure) {
                // An exception that escaped from here would end the event loop, and all its other channels with it.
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
