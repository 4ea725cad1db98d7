package dev.weft.bench.peer;

import dev.weft.TlsOptions;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Mutual TLS from Netty's {@link SslContext}, for a pipeline or for Weft. Both ends show the same certificate. */
final class NettyEngines implements TlsOptions.EngineSource {
    private final Handshakes handshakes;
    private final SslContext clients;
    private final SslContext servers;

    NettyEngines(Handshakes handshakes) {
        this.handshakes = handshakes;
        String file = Objects.requireNonNull(
                System.getenv(SecuredLibrary.KEY_STORE_VARIABLE), SecuredLibrary.KEY_STORE_VARIABLE);
        char[] password = SecuredLibrary.KEY_STORE_PASSWORD.toCharArray();
        try {
            KeyStore store = KeyStore.getInstance(new File(file), password);
            String alias = store.aliases().nextElement();
            PrivateKey key = (PrivateKey) store.getKey(alias, password);
            X509Certificate certificate = (X509Certificate) store.getCertificate(alias);
            clients = build(SslContextBuilder.forClient().keyManager(key, certificate), certificate);
            servers = build(SslContextBuilder.forServer(key, certificate).clientAuth(ClientAuth.REQUIRE), certificate);
        } catch (IOException | GeneralSecurityException failure) {
            throw new IllegalStateException("cannot use the key in " + file, failure);
        }
    }

    private SslContext build(SslContextBuilder builder, X509Certificate trusted) throws SSLException {
        if (handshakes.provider() == SslProvider.JDK) {
            // BoringSSL takes no list for TLS 1.3. It chooses this suite where the processor has instructions for AES.
            builder.ciphers(List.of(Handshakes.CIPHER_SUITE));
        } else {
            OpenSsl.ensureAvailability();
            if (!"BoringSSL".equals(OpenSsl.versionString())) {
                throw new SSLException("Netty has loaded " + OpenSsl.versionString() + ", not BoringSSL");
            }
        }
        return builder.sslProvider(handshakes.provider())
                .protocols(Handshakes.PROTOCOL)
                .trustManager(trusted)
                .build();
    }

    /** A handler that the context makes lets BoringSSL work on several records in a call, unlike one around an engine. */
    void addHandler(Channel channel) {
        SslHandler handler = channel.parent() == null
                ? clients.newHandler(channel.alloc(), Loopback.at(0).getHostString(), -1)
                : servers.newHandler(channel.alloc());
        handshakes.watch(handler.engine());
        channel.pipeline().addLast(handler);
    }

    @Override
    public SSLEngine newClientEngine(String host, int port) {
        return handshakes.watch(clients.newEngine(ByteBufAllocator.DEFAULT, host, port));
    }

    @Override
    public SSLEngine newServerEngine() {
        return handshakes.watch(servers.newEngine(ByteBufAllocator.DEFAULT));
    }

    @Override
    public void release(SSLEngine engine) {
        handshakes.forget(engine);
        ReferenceCountUtil.release(engine);
    }
}
