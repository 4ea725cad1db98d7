package dev.weft.netty.reactor;

import dev.weft.Config;
import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.NonBlocking;
import reactor.netty.resources.LoopResources;

/**
 * Event loops for the {@code runOn} of Reactor Netty's servers and clients. A server takes both Weft's clients and plain ones.
 *
 * {@snippet :
 * HttpServer.create().runOn(WeftLoopResources.create());
 * }
 */
public final class WeftLoopResources implements LoopResources {
    private final EventLoopGroup group;
    private final EventLoopGroup colocated;
    private final Predicate<InetSocketAddress> weftServers;

    /** Reactor refuses to block on a thread with this mark. */
    private static final class LoopThread extends FastThreadLocalThread implements NonBlocking {
        LoopThread(ThreadGroup threads, Runnable task, String name) {
            super(threads, task, name);
        }
    }

    private WeftLoopResources(Config config, int threads, Predicate<InetSocketAddress> weftServers) {
        this.weftServers = Objects.requireNonNull(weftServers, "weftServers");
        DefaultThreadFactory factory = new DefaultThreadFactory("reactor-weft", true) {
            @Override
            protected Thread newThread(Runnable task, String name) {
                return new LoopThread(threadGroup, task, name);
            }
        };
        group = new MultiThreadIoEventLoopGroup(threads, factory, WeftIoHandler.newFactory(config));
        colocated = LoopResources.colocate(group);
    }

    /** Makes a loop for each processor, with the environment's settings. Clients on them use plain TCP. */
    public static WeftLoopResources create() {
        return create(_ -> false);
    }

    /** As {@link #create()}, but clients {@linkplain WeftChannel#WeftChannel(Predicate) try Weft} with these servers. */
    public static WeftLoopResources create(Predicate<InetSocketAddress> weftServers) {
        return create(Config.fromEnvironment(), Runtime.getRuntime().availableProcessors(), weftServers);
    }

    /** As {@link #create(Predicate)}, with these settings and this many loops. */
    public static WeftLoopResources create(Config config, int threads, Predicate<InetSocketAddress> weftServers) {
        return new WeftLoopResources(config, threads, weftServers);
    }

    @Override
    public EventLoopGroup onServer(boolean useNative) {
        return group;
    }

    @Override
    public EventLoopGroup onClient(boolean useNative) {
        return colocated;
    }

    @Override
    public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup loops) {
        if (type == SocketChannel.class) {
            return type.cast(new WeftChannel(weftServers));
        }
        return type == ServerSocketChannel.class
                ? type.cast(new WeftServerChannel())
                : LoopResources.super.onChannel(type, loops);
    }

    @Override
    public boolean daemon() {
        return true;
    }

    @Override
    public boolean isDisposed() {
        return group.isShuttingDown();
    }

    @Override
    public Mono<Void> disposeLater(Duration quietPeriod, Duration timeout) {
        return Mono.create(
                sink -> group.shutdownGracefully(quietPeriod.toNanos(), timeout.toNanos(), TimeUnit.NANOSECONDS)
                        .addListener(_ -> sink.success()));
    }
}
