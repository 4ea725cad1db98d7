package dev.weft.netty;

import dev.weft.Config;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A transport to test on. Acceptor, children and clients each have a worker of their own, shared by all tests. */
enum TestTransport {
    MAILBOX,
    TCP;

    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @SuppressWarnings("ImmutableEnumChecker")
    final EventLoopGroup acceptor = newGroup(), children = newGroup(), clients = newGroup();

    /** Returns a server and a client for each transport, in the form that Netty's test suite needs. */
    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> pairs() {
        return Stream.of(values()).map(TestTransport::pair).toList();
    }

    private BootstrapComboFactory<ServerBootstrap, Bootstrap> pair() {
        return new BootstrapComboFactory<>() {
            @Override
            public ServerBootstrap newServerInstance() {
                return server();
            }

            @Override
            public Bootstrap newClientInstance() {
                return client();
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
}
