package dev.weft.netty;

import static dev.weft.netty.TestTransport.ANY_PORT;
import static dev.weft.netty.TestTransport.MAILBOX;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.netty.example.GrpcGreeter;
import io.grpc.CallOptions;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Servers and clients that have moved to Weft, with those that have not. */
@ExtendWith(LeakCheck.class)
class PlainTcpTest {
    private final List<Channel> servers = new ArrayList<>();
    private final List<EventLoopGroup> groups = new ArrayList<>();

    /** What a server that is not Weft's may do with Weft's first message. */
    @SuppressWarnings("ImmutableEnumChecker")
    enum Reaction {
        IGNORES((_, _) -> {}),
        CLOSES((context, _) -> context.close().isDone()),
        ECHOES((context, bytes) -> context.writeAndFlush(bytes.retain()).isDone()),
        COMPLAINS((context, _) ->
                context.writeAndFlush(text("HTTP/1.1 400 Bad Request\r\n\r\n")).isDone()),
        SENDS_A_TLS_ALERT(
                (context, _) -> context.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {21, 3, 3, 0, 2, 2, 10, 0}))
                        .isDone());

        final BiConsumer<ChannelHandlerContext, ByteBuf> action;

        Reaction(BiConsumer<ChannelHandlerContext, ByteBuf> action) {
            this.action = action;
        }
    }

    @AfterEach
    void close() {
        servers.forEach(server -> server.close().syncUninterruptibly());
        groups.forEach(
                group -> group.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly());
    }

    private static ByteBuf text(String text) {
        return Unpooled.copiedBuffer(text, US_ASCII);
    }

    private EventLoopGroup newGroup(boolean secured) {
        groups.add(MAILBOX.newGroup(
                secured ? MAILBOX.config().with("WEFT_SECRET", "0123456789abcdef".repeat(4)) : MAILBOX.config()));
        return groups.getLast();
    }

    private InetSocketAddress bind(ServerBootstrap server, Consumer<Channel> setUp) {
        servers.add(server.childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel child) {
                        setUp.accept(child);
                    }
                })
                .bind(ANY_PORT)
                .syncUninterruptibly()
                .channel());
        return (InetSocketAddress) servers.getLast().localAddress();
    }

    /** Greets each client with the name of its lane, and closes. */
    private static void greet(Channel child) {
        child.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                context.writeAndFlush(text("over " + ((WeftChannel) child).lanes()))
                        .addListener(ChannelFutureListener.CLOSE);
            }
        });
    }

    private static String ask(Bootstrap client, InetSocketAddress server, String question) throws InterruptedException {
        RecordingHandler handler = new RecordingHandler();
        var _ = client.clone().handler(handler).connect(server).sync().channel().writeAndFlush(text(question));
        handler.awaitEvent(RecordingHandler.INACTIVE);
        return new String(handler.await(0), US_ASCII);
    }

    @Test
    void aServerThatSpeaksFirstGreetsBothKindsOfClient() throws Exception {
        InetSocketAddress server = bind(MAILBOX.eagerServer(), PlainTcpTest::greet);
        assertThat(ask(MAILBOX.nioClient(), server, "")).isEqualTo("over [plain]");
        assertThat(ask(MAILBOX.client(), server, "")).isEqualTo("over [mailbox]");
    }

    @Test
    void aSecuredServerTakesPlainClientsOnlyIfAskedByName() throws Exception {
        ServerBootstrap secured = new ServerBootstrap().group(newGroup(true)).channel(WeftServerChannel.class);
        Bootstrap member = new Bootstrap().group(groups.getLast()).channel(WeftChannel.class);
        String request = "GET / HTTP/1.1\r\n\r\n";
        assertThat(ask(MAILBOX.nioClient(), bind(secured.clone(), PlainTcpTest::greet), request))
                .doesNotContain("over");

        InetSocketAddress open = bind(secured.option(WeftChannelOption.PLAIN_CLIENTS, true), PlainTcpTest::greet);
        assertThat(ask(MAILBOX.nioClient(), open, request)).isEqualTo("over [plain]");
        assertThat(ask(member, open, "")).isEqualTo("over [mailbox]");
    }

    @Test
    void aServerCanTurnPlainClientsAway() throws IOException {
        InetSocketAddress server =
                bind(MAILBOX.server().option(WeftChannelOption.PLAIN_CLIENTS, false), PlainTcpTest::greet);
        try (Socket client = new Socket(server.getAddress(), server.getPort())) {
            client.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
            assertThat(client.getInputStream().read()).isEqualTo(-1);
        }
    }

    private InetSocketAddress bindPlain(Reaction reaction, List<Channel> children) {
        return bind(MAILBOX.nioServer(), child -> {
            children.add(child);
            child.pipeline().addLast(new SimpleChannelInboundHandler<ByteBuf>() {
                @Override
                protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
                    if (bytes.toString(US_ASCII).equals("ping")) {
                        context.writeAndFlush(text("pong")).addListener(ChannelFutureListener.CLOSE);
                    } else {
                        reaction.action.accept(context, bytes);
                    }
                }
            });
        });
    }

    @ParameterizedTest
    @EnumSource
    void aClientFallsBackAndRemembers(Reaction reaction) throws Exception {
        List<Channel> children = new CopyOnWriteArrayList<>();
        InetSocketAddress server = bindPlain(reaction, children);
        boolean answers = reaction != Reaction.IGNORES;
        Bootstrap client = new Bootstrap()
                .group(newGroup(false))
                .channel(WeftChannel.class)
                .option(WeftChannelOption.PLAIN_FALLBACK, true)
                .option(WeftChannelOption.PLAIN_FALLBACK_MILLIS, answers ? Integer.MAX_VALUE : 300);
        assertThat(ask(client, server, "ping")).isEqualTo("pong");
        int connections = children.size();
        assertThat(connections).isGreaterThan(1);
        assertThat(ask(client, server, "ping")).isEqualTo("pong");
        assertThat(children).hasSize(connections + 1);
    }

    @Test
    void aWeftServerThatWasOnlySlowIsNotRememberedAsPlain() throws Exception {
        InetSocketAddress server = bind(
                MAILBOX.server().option(WeftChannelOption.PLAIN_CLIENTS, false).option(ChannelOption.AUTO_READ, false),
                PlainTcpTest::greet);
        Bootstrap client = new Bootstrap()
                .group(newGroup(false))
                .channel(WeftChannel.class)
                .option(WeftChannelOption.PLAIN_FALLBACK, true);
        assertThat(ask(client.clone().option(WeftChannelOption.PLAIN_FALLBACK_MILLIS, 20), server, "GET / HTTP/1.1"))
                .isEmpty();
        servers.getLast().config().setAutoRead(true);
        assertThat(ask(client.option(WeftChannelOption.PLAIN_FALLBACK_MILLIS, 60_000), server, ""))
                .isEqualTo("over [mailbox]");
    }

    @Test
    void oneBufferCanBeWrittenTwiceInAFlush() throws Exception {
        try (ChannelPair pair = ChannelPair.of(MAILBOX.eagerServer(), MAILBOX.plainClient())) {
            for (ByteBuf bytes : List.of(Unpooled.buffer(), Unpooled.directBuffer())) {
                Channel channel = pair.client().channel();
                var _ = channel.write(bytes.writeByte(1).writeByte(2).retain());
                channel.writeAndFlush(bytes).sync();
            }
            assertThat(pair.server().await(8)).containsExactly(1, 2, 1, 2, 1, 2, 1, 2);
        }
    }

    @Test
    void aDeregisteredChannelLetsItsLoopSleepAndReadsOnceItIsBack() throws Exception {
        newGroup(false);
        Thread loop = groups.getLast().submit(Thread::currentThread).get();
        Bootstrap client = new Bootstrap()
                .group(groups.getLast())
                .channel(WeftChannel.class)
                .option(WeftChannelOption.WEFT_SERVERS, _ -> false);
        try (ChannelPair pair = ChannelPair.of(MAILBOX.eagerServer(), client)) {
            pair.client().channel().deregister().sync();
            pair.server().channel().writeAndFlush(text("x")).sync();
            groups.getLast().submit(() -> {}).sync();
            while (!List.of(loop.getStackTrace()).toString().contains("EventLoop.sleep")) {
                Thread.sleep(1);
            }
            groups.getLast().register(pair.client().channel()).sync();
            assertThat(pair.client().await(1)).containsExactly('x');
        }
    }

    @Test
    void theWildcardAddressIncludesIpv6() throws Exception {
        InetAddress loopback = InetAddress.ofLiteral("::1");
        assumeTrue(NetworkInterface.getByInetAddress(loopback) != null);
        RecordingHandler child = new RecordingHandler();
        servers.add(MAILBOX.server().childHandler(child).bind(0).sync().channel());
        try (Socket client =
                new Socket(loopback, ((InetSocketAddress) servers.getLast().localAddress()).getPort())) {
            client.getOutputStream().write("GET /".getBytes(US_ASCII));
            assertThat(child.await(5)).asString(US_ASCII).isEqualTo("GET /");
        }
    }

    @Test
    void aClientThatMayFallBackStillPrefersWeft() throws Exception {
        Bootstrap client = MAILBOX.client()
                .option(WeftChannelOption.PLAIN_FALLBACK, true)
                .option(WeftChannelOption.PLAIN_FALLBACK_MILLIS, 60_000);
        assertThat(ask(client, bind(MAILBOX.server(), PlainTcpTest::greet), "")).isEqualTo("over [mailbox]");
    }

    @Test
    void neitherAnOrdinaryClientNorASecuredOneFallsBack() throws Exception {
        InetSocketAddress server = bindPlain(Reaction.COMPLAINS, new CopyOnWriteArrayList<>());
        Bootstrap secured = new Bootstrap()
                .group(newGroup(true))
                .channel(WeftChannel.class)
                .option(WeftChannelOption.PLAIN_FALLBACK, true);
        for (Bootstrap client : List.of(MAILBOX.client(), secured)) {
            ChannelFuture connect =
                    client.handler(new RecordingHandler()).connect(server).await();
            assertThat(connect.cause()).isInstanceOf(IOException.class);
        }
    }

    @Test
    void aPlainServerIsForgottenAfterAWhileOrAmongTooMany() {
        AtomicLong clock = new AtomicLong();
        PlainServers known = new PlainServers(clock::get);
        for (int port = 0; port <= PlainServers.CAPACITY; port++) {
            known.add(new InetSocketAddress(port));
        }
        assertThat(known.contains(new InetSocketAddress(0))).isFalse();
        assertThat(known.contains(new InetSocketAddress(1))).isTrue();
        clock.addAndGet(PlainServers.MEMORY.toNanos());
        assertThat(known.contains(new InetSocketAddress(1))).isFalse();
    }

    @Test
    @Tag("extended")
    void curlIsServedBesideAClientOnSharedMemory() throws Exception {
        InetSocketAddress server = bind(
                MAILBOX.server(),
                child -> child.pipeline()
                        .addLast(new HttpServerCodec(), new SimpleChannelInboundHandler<HttpRequest>() {
                            @Override
                            protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                                ByteBuf body = text(request.uri() + " over " + ((WeftChannel) child).lanes());
                                context.writeAndFlush(new DefaultFullHttpResponse(
                                                HttpVersion.HTTP_1_0, HttpResponseStatus.OK, body))
                                        .addListener(ChannelFutureListener.CLOSE);
                            }
                        }));
        Process curl = new ProcessBuilder(
                        "curl",
                        "--silent",
                        "--show-error",
                        "--noproxy",
                        "*",
                        "--max-time",
                        "60",
                        "http://127.0.0.1:" + server.getPort() + "/healthz")
                .redirectErrorStream(true)
                .start();
        assertThat(ask(MAILBOX.client(), server, "GET /data HTTP/1.1\r\n\r\n")).endsWith("/data over [mailbox]");
        assertThat(curl.getInputStream()).hasContent("/healthz over [plain]");
        assertThat(curl.waitFor()).isZero();
    }

    /** The loops of {@link TestTransport#MAILBOX} have no other transport, so Weft's client must be on shared memory. */
    @Test
    void aStockGrpcClientIsServedBesideAClientOnSharedMemory() throws Exception {
        Server server = GrpcGreeter.server(ANY_PORT, MAILBOX.children).build().start();
        InetSocketAddress address =
                (InetSocketAddress) server.getListenSockets().getFirst();
        List<ManagedChannel> clients = List.of(
                NettyChannelBuilder.forAddress(address, InsecureChannelCredentials.create())
                        .build(),
                GrpcGreeter.connect(address, MAILBOX.clients));
        try {
            for (int length = 1; length <= 2 << 20; length *= 8) {
                for (ManagedChannel client : clients) {
                    String name = "n".repeat(length);
                    assertThat(ClientCalls.blockingUnaryCall(client, GrpcGreeter.GREET, CallOptions.DEFAULT, name))
                            .isEqualTo("Hello, " + name);
                }
            }
        } finally {
            clients.forEach(ManagedChannel::shutdownNow);
            server.shutdownNow().awaitTermination();
        }
    }
}
