package dev.weft.bench.peer;

import dev.weft.cli.Pinning;
import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.util.List;

/** All that differs between the Netty contenders. */
record NettyTransport(
        IoHandlerFactory handlers, Class<? extends ServerChannel> serverChannel, Class<? extends Channel> channel) {
    static NettyTransport weft() {
        return new NettyTransport(WeftIoHandler.newFactory(), WeftServerChannel.class, WeftChannel.class);
    }

    static NettyTransport epoll() {
        return new NettyTransport(
                EpollIoHandler.newFactory(), EpollServerSocketChannel.class, EpollSocketChannel.class);
    }

    EventLoopGroup newPinnedLoop(int processor) {
        EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, handlers);
        var _ = loop.submit(() -> Pinning.pin(List.of(processor))).syncUninterruptibly();
        return loop;
    }
}
