package dev.weft.netty;

import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ConnectTimeoutException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.UnresolvedAddressException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Binding, connecting and accepting, and how each fails. */
@ParameterizedClass
@EnumSource
@ExtendWith(LeakCheck.class)
class ConnectingTest {
    private final TestTransport transport;

    ConnectingTest(TestTransport transport) {
        this.transport = transport;
    }

    private static ServerSocket silentServer() throws Exception {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private ChannelFuture connect(ServerSocket server, int timeoutMillis) {
        return transport
                .client()
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, timeoutMillis)
                .handler(new RecordingHandler())
                .connect(server.getLocalSocketAddress());
    }

    @Test
    void aPortWithoutAListenerRefuses() throws Exception {
        try (Socket holder = new Socket()) {
            holder.bind(TestTransport.ANY_PORT);
            ChannelFuture connect =
                    transport.client().handler(new RecordingHandler()).connect(holder.getLocalSocketAddress());
            assertThat(connect.await().cause())
                    .isExactlyInstanceOf(ConnectException.class)
                    .hasMessageStartingWith("Connection refused: " + holder.getLocalSocketAddress());
            connect.channel().closeFuture().sync();
        }
    }

    @Test
    void aSilentServerTimesOut() throws Exception {
        try (ServerSocket server = silentServer()) {
            ChannelFuture connect = connect(server, 50);
            assertThat(connect.await().cause())
                    .isInstanceOf(ConnectTimeoutException.class)
                    .hasMessageContaining("50 ms");
            connect.channel().closeFuture().sync();
        }
    }

    @Test
    void cancellingAConnectClosesTheChannelAndItsSocket() throws Exception {
        try (ServerSocket server = silentServer()) {
            ChannelFuture connect = connect(server, 0);
            try (Socket accepted = server.accept()) {
                assertThat(accepted.getInputStream().read()).isNotNegative();
                assertThat(connect.cancel(false)).isTrue();
                connect.channel().closeFuture().sync();
                assertThat(accepted.getInputStream().readAllBytes()).isNotEmpty();
            }
        }
    }

    @Test
    void aConnectingChannelRefusesWritesAndASecondConnect() throws Exception {
        try (ServerSocket server = silentServer()) {
            ChannelFuture connect = connect(server, 0);
            try (var _ = server.accept()) {
                Channel channel = connect.channel();
                assertThat(channel.writeAndFlush(wrappedBuffer(new byte[1]))
                                .await()
                                .cause())
                        .isInstanceOf(NotYetConnectedException.class);
                assertThat(channel.connect(server.getLocalSocketAddress())
                                .await()
                                .cause())
                        .isInstanceOf(ConnectionPendingException.class);
                channel.close().sync();
                assertThat(connect.await().cause()).isInstanceOf(ClosedChannelException.class);
            }
        }
    }

    @Test
    void bindingFailsAsOnASocket() throws Exception {
        try (ServerSocket taken = silentServer()) {
            var server = transport.server().childHandler(new RecordingHandler());
            assertThatThrownBy(() -> server.bind(taken.getLocalSocketAddress()).sync())
                    .isInstanceOf(BindException.class)
                    .hasMessageStartingWith("Address already in use");
            assertThatThrownBy(() -> server.bind(InetSocketAddress.createUnresolved("localhost", 0))
                            .sync())
                    .isInstanceOf(UnresolvedAddressException.class);
        }
    }

    @Test
    void aClientConnectsFromTheAddressThatItChose() throws Exception {
        InetSocketAddress source = new InetSocketAddress("127.0.0.2", 0);
        try (ChannelPair pair =
                ChannelPair.of(transport.server(), transport.client().localAddress(source))) {
            assertThat(pair.server().channel().remoteAddress().getAddress()).isEqualTo(source.getAddress());
        }
    }

    @Test
    void aClientCannotConnectFromAnAddressThatIsTaken() throws Exception {
        try (ServerSocket server = silentServer()) {
            ChannelFuture connect = transport
                    .client()
                    .handler(new RecordingHandler())
                    .connect(server.getLocalSocketAddress(), server.getLocalSocketAddress());
            assertThat(connect.await().cause()).isInstanceOf(BindException.class);
            connect.channel().closeFuture().sync();
        }
    }

    @Test
    void aServerThatIsNotReadingKeepsItsBacklogWaitingAndRefusesTheRest() throws Exception {
        Channel server = transport
                .server()
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_BACKLOG, 1)
                .childHandler(new RecordingHandler())
                .bind(TestTransport.ANY_PORT)
                .sync()
                .channel();
        ChannelFuture one = transport.client().handler(new RecordingHandler()).connect(server.localAddress());
        ChannelFuture other = transport.client().handler(new RecordingHandler()).connect(server.localAddress());
        CompletableFuture<ChannelFuture> survivor = new CompletableFuture<>();
        one.addListener(_ -> survivor.complete(other));
        other.addListener(_ -> survivor.complete(one));
        ChannelFuture waiting = survivor.get();
        assertThat(waiting.await(100, TimeUnit.MILLISECONDS)).isFalse();
        assertThat(one.isDone() ? one.cause() : other.cause()).hasMessageStartingWith("Connection refused");

        server.read();
        waiting.sync().channel().close().sync();
        server.close().sync();
    }

    @Test
    void aServerMayGreetAndCloseAtOnce() throws Exception {
        assertGreetingsArrive(_ -> {});
    }

    @Test
    void aWriteAfterThePeersCloseLosesNoUnreadBytes() throws Exception {
        assertGreetingsArrive(pipeline -> pipeline.addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                var _ = context.writeAndFlush(wrappedBuffer(new byte[1]));
                context.fireChannelActive();
            }
        }));
    }

    private void assertGreetingsArrive(Consumer<ChannelPipeline> prepareClient) throws Exception {
        byte[] greeting = ChannelPair.randomBytes(100);
        Channel server = transport
                .server()
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel child) {
                        var _ = child.writeAndFlush(wrappedBuffer(greeting));
                        var _ = child.close();
                    }
                })
                .bind(TestTransport.ANY_PORT)
                .sync()
                .channel();
        for (int round = 0; round < 50; round++) {
            RecordingHandler client = new RecordingHandler();
            Channel channel =
                    transport.client().handler(client).register().sync().channel();
            prepareClient.accept(channel.pipeline());
            channel.connect(server.localAddress()).sync();
            assertThat(client.awaitEvent(RecordingHandler.INACTIVE)).containsExactly(RecordingHandler.INACTIVE);
            assertThat(client.await(0)).isEqualTo(greeting);
        }
        server.close().sync();
    }

    @Test
    void aReadAskedForBeforeTheConnectIsKept() throws Exception {
        var client = transport.client().option(ChannelOption.AUTO_READ, false);
        RecordingHandler reader = new RecordingHandler();
        RecordingHandler writer = new RecordingHandler();
        Channel server = transport
                .server()
                .childHandler(writer)
                .bind(TestTransport.ANY_PORT)
                .sync()
                .channel();
        Channel channel = client.handler(reader).register().sync().channel();
        channel.read().connect(server.localAddress()).sync();
        writer.channel().writeAndFlush(wrappedBuffer(new byte[] {42})).sync();
        assertThat(reader.await(1)).containsExactly(42);
        channel.close().sync();
        server.close().sync();
    }
}
