package dev.weft.netty;

import static dev.weft.netty.TestTransport.ANY_PORT;
import static dev.weft.netty.TestTransport.MAILBOX;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weft.netty.reactor.WeftLoopResources;
import dev.weft.netty.vertx.WeftTransport;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DatagramDnsResponse;
import io.netty.handler.codec.dns.DatagramDnsResponseEncoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsSection;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.impl.ConnectionBase;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;

/**
 * In each framework a server answers with what it has fetched from a plain HTTP server, whose name it finds by DNS. It is asked
 * by the framework's own client over shared memory, and by the JDK's.
 */
class FrameworksTest {
    private static final String ANSWER = "from the backend";

    private final Set<String> namesAsked = ConcurrentHashMap.newKeySet();
    private final Set<String> lanes = ConcurrentHashMap.newKeySet();
    private final Channel dns = startDns();
    private final HttpServer backend = HttpServer.create(ANY_PORT, 0, "/", exchange -> {
        exchange.sendResponseHeaders(200, ANSWER.length());
        exchange.getResponseBody().write(ANSWER.getBytes(US_ASCII));
        exchange.close();
    });
    private final int backendPort = backend.getAddress().getPort();

    FrameworksTest() throws IOException {
        backend.start();
    }

    @AfterEach
    void close() {
        backend.stop(0);
        dns.close().syncUninterruptibly();
    }

    /** Gives every name the address 127.0.0.1. */
    private Channel startDns() {
        SimpleChannelInboundHandler<DatagramDnsQuery> answers = new SimpleChannelInboundHandler<>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, DatagramDnsQuery query) {
                DnsRecord question = query.recordAt(DnsSection.QUESTION);
                namesAsked.add(question.name());
                DatagramDnsResponse response = new DatagramDnsResponse(query.recipient(), query.sender(), query.id())
                        .addRecord(DnsSection.QUESTION, question);
                if (question.type().equals(DnsRecordType.A)) {
                    response.addRecord(
                            DnsSection.ANSWER,
                            new DefaultDnsRawRecord(
                                    question.name(), DnsRecordType.A, 60, Unpooled.wrappedBuffer(new byte[] {
                                        127, 0, 0, 1
                                    })));
                }
                var _ = context.writeAndFlush(response);
            }
        };
        return new Bootstrap()
                .group(MAILBOX.acceptor)
                .channel(NioDatagramChannel.class)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new DatagramDnsQueryDecoder(), new DatagramDnsResponseEncoder(), answers);
                    }
                })
                .bind(ANY_PORT)
                .syncUninterruptibly()
                .channel();
    }

    private InetSocketAddress dnsAddress() {
        return (InetSocketAddress) dns.localAddress();
    }

    private void check(int port, Supplier<String> ownClient) throws IOException {
        assertThat(ownClient.get()).isEqualTo(ANSWER);
        assertThat(lanes).containsExactly("mailbox");
        try (InputStream body = URI.create("http://127.0.0.1:" + port)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            assertThat(body).hasContent(ANSWER);
        }
        assertThat(lanes).containsExactlyInAnyOrder("mailbox", "plain");
        assertThat(namesAsked).containsExactlyInAnyOrder("front.test.", "backend.test.");
    }

    @Test
    void springWebFluxOnReactorNetty() throws IOException {
        WeftLoopResources loops =
                WeftLoopResources.create(MAILBOX.config(), 2, server -> server.getPort() != backendPort);
        WebClient client = WebClient.builder()
                .clientConnector(new ReactorClientHttpConnector(HttpClient.newConnection()
                        .runOn(loops)
                        .resolver(resolver -> resolver.searchDomains(List.of())
                                .dnsAddressResolverGroupProvider(
                                        builder -> new DnsAddressResolverGroup(builder.nameServerProvider(
                                                new SingletonDnsServerAddressStreamProvider(dnsAddress())))))))
                .build();
        var routes = RouterFunctions.route()
                .GET(
                        "/",
                        _ -> ServerResponse.ok()
                                .body(
                                        client.get()
                                                .uri("http://backend.test:" + backendPort)
                                                .retrieve()
                                                .bodyToMono(String.class),
                                        String.class))
                .build();
        DisposableServer server = reactor.netty.http.server.HttpServer.create()
                .runOn(loops)
                .bindAddress(() -> ANY_PORT)
                .doOnConnection(connection -> lanes.addAll(((WeftChannel) connection.channel()).lanes()))
                .handle(new ReactorHttpHandlerAdapter(RouterFunctions.toHttpHandler(routes)))
                .bindNow();
        try {
            check(
                    server.port(),
                    () -> client.get()
                            .uri("http://front.test:" + server.port() + "/")
                            .retrieve()
                            .bodyToMono(String.class)
                            .block());
        } finally {
            server.disposeNow();
            loops.disposeLater(Duration.ZERO, Duration.ofSeconds(10)).block();
        }
        assertThat(loops.isDisposed()).isTrue();
    }

    @Test
    void vertx() throws IOException {
        Vertx vertx = Vertx.builder()
                .with(new VertxOptions()
                        .setEventLoopPoolSize(2)
                        .setAddressResolverOptions(new AddressResolverOptions()
                                .setSearchDomains(List.of())
                                .addServer("127.0.0.1:" + dnsAddress().getPort())))
                .withTransport(WeftTransport.create(MAILBOX.config(), server -> server.getPort() != backendPort))
                .build();
        try {
            var client = vertx.createHttpClient();
            int port = vertx.createHttpServer()
                    .connectionHandler(
                            connection -> lanes.addAll(((WeftChannel) ((ConnectionBase) connection).channel()).lanes()))
                    .requestHandler(
                            request -> get(client, "backend.test", backendPort).onSuccess(request.response()::end))
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            check(port, () -> get(client, "front.test", port).await().toString());
        } finally {
            vertx.close().await();
        }
    }

    private static Future<Buffer> get(io.vertx.core.http.HttpClient client, String host, int port) {
        return client.request(HttpMethod.GET, port, host, "/")
                .compose(request -> request.send().compose(HttpClientResponse::body));
    }
}
