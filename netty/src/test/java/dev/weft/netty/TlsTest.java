package dev.weft.netty;

import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.ssl.SslProvider;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(LeakCheck.class)
class TlsTest {
    @ParameterizedTest
    @EnumSource
    void sslHandlerShakesHandsCarriesDataAndClosesCleanly(TestTransport transport) throws Exception {
        X509Bundle identity = new CertificateBuilder()
                .subject("CN=localhost")
                .addSanDnsName("localhost")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        byte[] data = ChannelPair.randomBytes(1 << 20);
        try (ChannelPair pair = ChannelPair.on(transport)) {
            WeftChannel server = pair.server().channel();
            WeftChannel client = pair.client().channel();
            SslHandler serverHandler = SslContextBuilder.forServer(identity.toKeyManagerFactory())
                    .sslProvider(SslProvider.JDK)
                    .build()
                    .newHandler(server.alloc());
            SslHandler clientHandler = SslContextBuilder.forClient()
                    .sslProvider(SslProvider.JDK)
                    .trustManager(identity.toTrustManagerFactory())
                    .build()
                    .newHandler(client.alloc(), "localhost", 0);
            pair.server().inLoop(() -> server.pipeline().addFirst(serverHandler));
            pair.client().inLoop(() -> client.pipeline().addFirst(clientHandler));
            clientHandler.handshakeFuture().sync();
            assertThat(clientHandler.engine().getSession().getProtocol()).isEqualTo("TLSv1.3");

            server.writeAndFlush(wrappedBuffer(data)).sync();
            assertThat(pair.client().await(data.length)).isEqualTo(data);
            client.writeAndFlush(wrappedBuffer(data)).sync();
            client.close().sync();
            assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE))
                    .containsExactly(
                            SslHandshakeCompletionEvent.SUCCESS,
                            SslCloseCompletionEvent.SUCCESS,
                            RecordingHandler.INACTIVE);
            assertThat(pair.server().await(0)).isEqualTo(data);
        }
    }
}
