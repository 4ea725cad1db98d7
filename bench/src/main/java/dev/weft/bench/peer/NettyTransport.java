package dev.weft.bench.peer;

import dev.weft.cli.Pinning;
import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * All that differs between the Netty contenders.
 *
 * @param setUp prepares each connection's channel, before it gets the program's handler
 */
record NettyTransport(
        IoHandlerFactory handlers,
        Class<? extends ServerChannel> serverChannel,
        Class<? extends Channel> channel,
        Consumer<Channel> setUp) {
    static NettyTransport weft() {
        return new NettyTransport(WeftIoHandler.newFactory(), WeftServerChannel.class, WeftChannel.class, _ -> {});
    }

    static NettyTransport epoll() {
        return new NettyTransport(
                EpollIoHandler.newFactory(), EpollServerSocketChannel.class, EpollSocketChannel.class, _ -> {});
    }

    static NettyTransport nio() {
        return new NettyTransport(
                NioIoHandler.newFactory(), NioServerSocketChannel.class, NioSocketChannel.class, _ -> {});
    }

    NettyTransport withSetUp(Consumer<Channel> other) {
        return new NettyTransport(handlers, serverChannel, channel, other);
    }

    ChannelHandler newInitializer(Supplier<ChannelHandler> program) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel connection) {
                setUp.accept(connection);
                connection.pipeline().addLast(program.get());
            }
        };
    }

    EventLoopGroup newPinnedLoop(int processor) {
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, handlers);
        var _ = loop.submit(() -> Pinning.pin(List.of(processor))).syncUninterruptibly();
        return loop;
    }
}
