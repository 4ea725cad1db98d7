package dev.weft.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import java.util.Random;

/** Both ends of a connection. */
record ChannelPair(RecordingHandler client, RecordingHandler server) implements AutoCloseable {
    static ChannelPair on(TestTransport transport) throws InterruptedException {
        return of(transport.server(), transport.client());
    }

    static ChannelPair of(ServerBootstrap server, Bootstrap client) throws InterruptedException {
        ChannelPair pair = new ChannelPair(new RecordingHandler(), new RecordingHandler());
        Channel listener = server.childHandler(pair.server)
                .bind(TestTransport.ANY_PORT)
                .sync()
                .channel();
        client.handler(pair.client).connect(listener.localAddress()).sync();
        pair.server.channel();
        listener.close().sync();
        return pair;
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    @Override
    public void close() {
        try {
            client.channel().close().sync();
            server.channel().close().sync();
        } catch (InterruptedException interrupt) {
            throw new AssertionError(interrupt);
        }
    }
}
