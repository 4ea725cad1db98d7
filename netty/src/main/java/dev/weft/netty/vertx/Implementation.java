package dev.weft.netty.vertx;

import dev.weft.Config;
import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.vertx.core.datagram.DatagramSocketOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.spi.transport.Transport;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Predicate;

/** Gives Vert.x Weft's event loops and TCP channels, and leaves the rest to its NIO transport. */
final class Implementation implements Transport {
    private final Transport nio = io.vertx.core.transport.Transport.NIO.implementation();
    private final IoHandlerFactory handlers;
    private final Predicate<InetSocketAddress> weftServers;

    Implementation(Config config, Predicate<InetSocketAddress> weftServers) {
        handlers = WeftIoHandler.newFactory(config);
        this.weftServers = Objects.requireNonNull(weftServers, "weftServers");
    }

    @Override
    public IoHandlerFactory ioHandlerFactory() {
        return handlers;
    }

    @Override
    public ChannelFactory<? extends Channel> channelFactory(boolean domainSocket) {
        ChannelFactory<Channel> own = () -> new WeftChannel(weftServers);
        return domainSocket ? nio.channelFactory(true) : own;
    }

    @Override
    public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean domainSocket) {
        ChannelFactory<ServerChannel> own = WeftServerChannel::new;
        return domainSocket ? nio.serverChannelFactory(true) : own;
    }

    @Override
    public boolean supportsDomainSockets() {
        return nio.supportsDomainSockets();
    }

    @Override
    public java.net.SocketAddress convert(SocketAddress address) {
        return nio.convert(address);
    }

    @Override
    public SocketAddress convert(java.net.SocketAddress address) {
        return nio.convert(address);
    }

    @Override
    @SuppressWarnings("deprecation") // Vert.x's interface names the class.
    public DatagramChannel datagramChannel(io.netty.channel.socket.InternetProtocolFamily family) {
        return nio.datagramChannel(family);
    }

    @Override
    public ChannelFactory<? extends DatagramChannel> datagramChannelFactory() {
        return nio.datagramChannelFactory();
    }

    @Override
    public void configure(DatagramChannel channel, DatagramSocketOptions options) {
        nio.configure(channel, options);
    }
}
