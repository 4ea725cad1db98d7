package dev.weft.netty;

import dev.weft.Config;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A transport to test on. Acceptor, children and clients each have a worker of their own, shared by all tests. */
enum TestTransport {
    MAILBOX,
    TCP;

    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @SuppressWarnings("ImmutableEnumChecker")
    final EventLoopGroup acceptor = newGroup(), children = newGroup(), clients = newGroup();

    /** Returns a server and a client for each transport, and for a plain client, in the form that Netty's test suite needs. */
    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> bulkPairs() {
        return List.of(
                pair(MAILBOX::server, MAILBOX::client),
                pair(TCP::server, TCP::client),
                pair(TCP::eagerServer, TCP::nioClient));
    }

    /** As {@link #bulkPairs()}, and also a client of a plain server. */
    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> pairs() {
        return Stream.concat(bulkPairs().stream(), Stream.of(pair(TCP::nioServer, TCP::plainClient)))
                .toList();
    }

    /** Returns the pairs in which both ends speak Weft's protocol. */
    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> weftPairs() {
        return pairs().subList(0, values().length);
    }

    /** Returns the pairs in which one end is NIO's. */
    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> plainPairs() {
        return pairs().subList(values().length, pairs().size());
    }

    private static BootstrapComboFactory<ServerBootstrap, Bootstrap> pair(
            Supplier<ServerBootstrap> server, Supplier<Bootstrap> client) {
        return new BootstrapComboFactory<>() {
            @Override
            public ServerBootstrap newServerInstance() {
                return server.get();
            }

            @Override
            public Bootstrap newClientInstance() {
                return client.get();
            }
        };
    }

    String transportName() {
        return name().toLowerCase(Locale.ROOT);
    }

    Config config() {
        return Config.fromEnvironment().with("UCX_TLS", transportName());
    }

    EventLoopGroup newGroup() {
        return newGroup(config());
    }

    EventLoopGroup newGroup(Config config) {
        return new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory(transportName(), true), WeftIoHandler.newFactory(config));
    }

    ServerBootstrap server() {
        return new ServerBootstrap().group(acceptor, children).channel(WeftServerChannel.class);
    }

    Bootstrap client() {
        return new Bootstrap().group(clients).channel(WeftChannel.class);
    }

    /** Returns a server that keeps a silent plain client waiting as briefly as it can. */
    ServerBootstrap eagerServer() {
        return server().option(WeftChannelOption.PLAIN_CLIENT_SILENCE_MILLIS, 50);
    }

    Bootstrap plainClient() {
        return client().option(WeftChannelOption.WEFT_SERVERS, _ -> false);
    }

    /** NIO's channels run on Weft's loops too, which tests those. */
    ServerBootstrap nioServer() {
        return new ServerBootstrap().group(acceptor, children).channel(NioServerSocketChannel.class);
    }

    Bootstrap nioClient() {
        return new Bootstrap().group(clients).channel(NioSocketChannel.class);
    }
}
