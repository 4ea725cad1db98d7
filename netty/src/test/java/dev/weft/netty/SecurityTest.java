package dev.weft.netty;

import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Status;
import dev.weft.WeftException;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.pkitesting.X509Bundle;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Channels on secured event loops. A server's children have another worker than the one that shook hands. */
@ExtendWith(LeakCheck.class)
class SecurityTest {
    private static final String HOST = "127.0.0.1";
    private static final Config PLAIN = TestTransport.TCP.config();

    private final List<EventLoopGroup> groups = new ArrayList<>();

    @AfterEach
    void shutDown() throws InterruptedException {
        for (EventLoopGroup group : groups) {
            group.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSecretIsAllItTakes(TestTransport transport) throws Exception {
        Config config = withNewSecret(transport.config());
        try (ChannelPair pair = ChannelPair.of(server(config), client(config))) {
            assertCarriesData(pair, transport);
            assertThat(pair.client().channel().peerCertificates()).isEmpty();
            assertThat(pair.server().channel().peerCertificates()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachEndReadsTheOthersCertificates(TestTransport transport) throws Exception {
        Authority authority = new Authority("ours");
        X509Bundle server = authority.issue("server", HOST);
        X509Bundle client = authority.issue("client", HOST);
        try (ChannelPair pair = ChannelPair.of(
                server(transport.config().withTls(authority.jdkOptions(server))),
                client(transport.config().withTls(authority.jdkOptions(client))))) {
            assertCarriesData(pair, transport);
            assertThat(pair.client().channel().peerCertificates()).startsWith(server.getCertificate());
            assertThat(pair.server().channel().peerCertificates()).startsWith(client.getCertificate());
        }
    }

    @Test
    void aMismatchOfSecretsFailsTheConnect() throws Exception {
        assertRefused(withNewSecret(PLAIN), withNewSecret(PLAIN), "do not have the same secret");
        assertRefused(withNewSecret(PLAIN), PLAIN, "this end lacks WEFT_SECRET");
        assertRefused(PLAIN, withNewSecret(PLAIN), "does not use TLS");
    }

    @Test
    void aCertificateForAnotherHostFailsTheConnect() throws Exception {
        Authority authority = new Authority("ours");
        Config config = PLAIN.withTls(authority.jdkOptions(authority.issue("elsewhere", "127.0.0.2")));
        assertRefused(config, config, "for another host name");
    }

    @Test
    void changedBytesDoNotPassForALostPeer() {
        assertThat(SocketExceptions.ofConnection(Status.AUTHENTICATION_FAILED)).isInstanceOf(SSLException.class);
    }

    private static void assertCarriesData(ChannelPair pair, TestTransport transport) throws Exception {
        byte[] data = ChannelPair.randomBytes(1 << 20);
        pair.client().channel().writeAndFlush(wrappedBuffer(data)).sync();
        pair.server().channel().writeAndFlush(wrappedBuffer(data)).sync();
        assertThat(pair.server().await(data.length)).isEqualTo(data);
        assertThat(pair.client().await(data.length)).isEqualTo(data);
        assertThat(pair.client().inLoop(pair.client().channel()::lanes)).containsExactly(transport.transportName());
    }

    private void assertRefused(Config server, Config client, String cause) throws Exception {
        List<Channel> children = new CopyOnWriteArrayList<>();
        Channel listener = server(server)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel child) {
                        children.add(child);
                    }
                })
                .bind(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0))
                .sync()
                .channel();

        ChannelFuture connect = client(client).handler(new RecordingHandler()).connect(listener.localAddress());

        assertThat(connect.await().cause())
                .isInstanceOf(SSLHandshakeException.class)
                .hasMessageContaining(cause)
                .cause()
                .isInstanceOfSatisfying(
                        WeftException.class,
                        failure -> assertThat(failure.status()).isEqualTo(Status.AUTHENTICATION_FAILED));
        connect.channel().closeFuture().sync();
        listener.close().sync();
        assertThat(children).isEmpty();
    }

    private static Config withNewSecret(Config config) {
        return config.with("WEFT_SECRET", UUID.randomUUID().toString());
    }

    private ServerBootstrap server(Config config) {
        return new ServerBootstrap().group(newGroup(config), newGroup(config)).channel(WeftServerChannel.class);
    }

    private Bootstrap client(Config config) {
        return new Bootstrap().group(newGroup(config)).channel(WeftChannel.class);
    }

    private EventLoopGroup newGroup(Config config) {
        groups.add(TestTransport.TCP.newGroup(config));
        return groups.getLast();
    }
}
