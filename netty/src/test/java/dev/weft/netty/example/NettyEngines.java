package dev.weft.netty.example;

import dev.weft.TlsOptions;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import javax.net.ssl.SSLEngine;

/** Gives Weft the engines of Netty's contexts, such as BoringSSL's. It is the recipe in {@code docs/netty.md}. */
public record NettyEngines(SslContext client, SslContext server) implements TlsOptions.EngineSource {
    @Override
    public SSLEngine newClientEngine(String host, int port) {
        return client.newEngine(ByteBufAllocator.DEFAULT, host, port);
    }

    @Override
    public SSLEngine newServerEngine() {
        return server.newEngine(ByteBufAllocator.DEFAULT);
    }

    @Override
    public void release(SSLEngine engine) {
        ReferenceCountUtil.release(engine);
    }
}
