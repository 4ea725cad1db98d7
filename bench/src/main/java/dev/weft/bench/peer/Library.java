package dev.weft.bench.peer;

import java.util.concurrent.ExecutionException;

/** The API that a pair of Java peers is written against. */
public enum Library {
    WEFT,

    /** Whichever JUCX is first on the class path. */
    JUCX,
    AERON,
    NETTY_WEFT,
    NETTY_EPOLL;

    Client newClient(Traffic traffic, int processor) throws InterruptedException, ExecutionException {
        return switch (this) {
            case WEFT -> new PollingClient(new WeftConnector(traffic), traffic, processor);
            case JUCX -> new PollingClient(new JucxConnector(traffic), traffic, processor);
            case AERON -> new PollingClient(new AeronConnector(traffic, false), traffic, processor);
            case NETTY_WEFT -> new NettyClient(NettyTransport.weft(), traffic, processor);
            case NETTY_EPOLL -> new NettyClient(NettyTransport.epoll(), traffic, processor);
        };
    }

    Server newServer(Traffic traffic, int processor) throws InterruptedException, ExecutionException {
        return switch (this) {
            case WEFT -> new PollingServer(() -> new WeftConnector(traffic), processor);
            case JUCX -> new PollingServer(() -> new JucxConnector(traffic), processor);
            case AERON -> new PollingServer(() -> new AeronConnector(traffic, true), processor);
            case NETTY_WEFT -> new NettyServer(NettyTransport.weft(), traffic, processor);
            case NETTY_EPOLL -> new NettyServer(NettyTransport.epoll(), traffic, processor);
        };
    }
}
