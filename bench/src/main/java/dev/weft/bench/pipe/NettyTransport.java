package dev.weft.bench.pipe;

import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.netty.channel.Channel;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

/** All that differs between the contenders of the Netty suite. */
public enum NettyTransport {
    WEFT(WeftServerChannel.class, WeftChannel.class),
    EPOLL_TCP(EpollServerSocketChannel.class, EpollSocketChannel.class),
    EPOLL_UNIX(EpollServerDomainSocketChannel.class, EpollDomainSocketChannel.class);

    private final Class<? extends ServerChannel> serverChannel;
    private final Class<? extends Channel> channel;

    NettyTransport(Class<? extends ServerChannel> serverChannel, Class<? extends Channel> channel) {
        this.serverChannel = serverChannel;
        this.channel = channel;
    }

    Class<? extends ServerChannel> serverChannel() {
        return serverChannel;
    }

    Class<? extends Channel> channel() {
        return channel;
    }

    IoHandlerFactory newFactory() {
        return this == WEFT ? WeftIoHandler.newFactory() : EpollIoHandler.newFactory();
    }

    /** The Unix socket has an abstract name, which leaves no file. */
    SocketAddress address(End end, int port) {
        return this == EPOLL_UNIX
                ? new DomainSocketAddress("\0weft-bench-" + end.port())
                : new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port);
    }
}
