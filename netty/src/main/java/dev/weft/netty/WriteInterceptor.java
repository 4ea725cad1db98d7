package dev.weft.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Wraps each write's promise in a {@link PendingWrite}, and forwards every other call. It exists because {@code
 * AbstractUnsafe.write} is final.
 */
@SuppressWarnings("deprecation") // The interface still returns RecvByteBufAllocator.Handle.
final class WriteInterceptor implements Channel.Unsafe {
    private final WeftChannel channel;
    private final Channel.Unsafe target;

    WriteInterceptor(WeftChannel channel, Channel.Unsafe target) {
        this.channel = channel;
        this.target = target;
    }

    @Override
    public void write(Object message, ChannelPromise promise) {
        channel.hasWrittenWithPromise |= !promise.isVoid();
        target.write(message, promise.isVoid() || channel.isPlain() ? promise : new PendingWrite(channel, promise));
    }

    @Override
    public RecvByteBufAllocator.Handle recvBufAllocHandle() {
        return target.recvBufAllocHandle();
    }

    @Override
    public SocketAddress localAddress() {
        return target.localAddress();
    }

    @Override
    public SocketAddress remoteAddress() {
        return target.remoteAddress();
    }

    @Override
    public void register(EventLoop loop, ChannelPromise promise) {
        target.register(loop, promise);
    }

    @Override
    public void bind(SocketAddress local, ChannelPromise promise) {
        target.bind(local, promise);
    }

    @Override
    public void connect(SocketAddress remote, @Nullable SocketAddress local, ChannelPromise promise) {
        target.connect(remote, local, promise);
    }

    @Override
    public void disconnect(ChannelPromise promise) {
        target.disconnect(promise);
    }

    @Override
    public void close(ChannelPromise promise) {
        target.close(promise);
    }

    @Override
    public void closeForcibly() {
        target.closeForcibly();
    }

    @Override
    public void deregister(ChannelPromise promise) {
        target.deregister(promise);
    }

    @Override
    public void beginRead() {
        target.beginRead();
    }

    @Override
    public void flush() {
        target.flush();
    }

    @Override
    public ChannelPromise voidPromise() {
        return target.voidPromise();
    }

    @Override
    public ChannelOutboundBuffer outboundBuffer() {
        return target.outboundBuffer();
    }
}
