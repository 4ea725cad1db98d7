package dev.weft.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import java.util.Random;

/** Both ends of a connection. */
record Pair(Peer client, Peer server) implements AutoCloseable {
    static Pair on(Lane lane) throws InterruptedException {
        return of(lane.server(), lane.client());
    }

    static Pair of(ServerBootstrap server, Bootstrap client) throws InterruptedException {
        Pair pair = new Pair(new Peer(), new Peer());
        Channel listener =
                server.childHandler(pair.server).bind(Lane.ANY_PORT).sync().channel();
        client.handler(pair.client).connect(listener.localAddress()).sync();
        pair.server.channel();
        listener.close().sync();
        return pair;
    }

    static byte[] noise(int length) {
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
