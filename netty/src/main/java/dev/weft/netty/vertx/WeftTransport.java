package dev.weft.netty.vertx;

import dev.weft.Config;
import dev.weft.netty.WeftChannel;
import io.vertx.core.transport.Transport;
import java.net.InetSocketAddress;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A transport for Vert.x 5. Servers take both Weft's clients and plain ones. Datagrams and domain sockets stay NIO's.
 *
 * {@snippet :
 * Vertx vertx = Vertx.builder().withTransport(WeftTransport.create()).build();
 * }
 */
public final class WeftTransport implements Transport {
    private final Implementation implementation;

    private WeftTransport(Implementation implementation) {
        this.implementation = implementation;
    }

    /** Makes one with the environment's settings. Clients use plain TCP. */
    public static WeftTransport create() {
        return create(_ -> false);
    }

    /** As {@link #create()}, but clients {@linkplain WeftChannel#WeftChannel(Predicate) try Weft} with these servers. */
    public static WeftTransport create(Predicate<InetSocketAddress> weftServers) {
        return create(Config.fromEnvironment(), weftServers);
    }

    /** As {@link #create(Predicate)}, with these settings. */
    public static WeftTransport create(Config config, Predicate<InetSocketAddress> weftServers) {
        return new WeftTransport(new Implementation(config, weftServers));
    }

    @Override
    public String name() {
        return "weft";
    }

    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return null;
    }

    @Override
    public io.vertx.core.spi.transport.Transport implementation() {
        return implementation;
    }
}
