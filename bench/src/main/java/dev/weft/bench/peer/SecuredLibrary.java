package dev.weft.bench.peer;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.TlsOptions;
import io.netty.channel.Channel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.ssl.SslProvider;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Another library with TLS. Its client fails unless the connection has the expected engine, protocol and cipher. */
public abstract class SecuredLibrary extends Library {
    /** The environment variable that names a PKCS #12 file with the key and certificate of both ends. */
    public static final String KEY_STORE_VARIABLE = "BENCH_KEY_STORE";

    public static final String KEY_STORE_PASSWORD = "loopback";

    /** With Netty's default of 64 KiB, each long message would be flushed alone. */
    private static final WriteBufferWaterMark WATER_MARKS = new WriteBufferWaterMark(512 << 10, 1 << 20);

    /** Weft's core API with {@code WEFT_SECRET}. */
    public static final class Core extends SecuredLibrary {
        public Core() {
            super(SslProvider.JDK);
        }

        @Override
        Library secure(Handshakes handshakes) {
            return new WeftLibrary();
        }
    }

    /** Weft's core API with certificates and BoringSSL's engines. */
    public static final class CoreOnBoringSsl extends SecuredLibrary {
        public CoreOnBoringSsl() {
            super(SslProvider.OPENSSL_REFCNT);
        }

        @Override
        Library secure(Handshakes handshakes) {
            Config config = Config.fromEnvironment().withTls(TlsOptions.of(new NettyEngines(handshakes)));
            return new PollingLibrary() {
                @Override
                Connector newConnector(Traffic traffic, boolean isServer) {
                    return new WeftConnector(Context.open(config), traffic, isServer);
                }
            };
        }
    }

    /** Weft's Netty transport with {@code WEFT_SECRET}, and no {@code SslHandler}. */
    public static final class NettyOnWeft extends SecuredLibrary {
        public NettyOnWeft() {
            super(SslProvider.JDK);
        }

        @Override
        Library secure(Handshakes handshakes) {
            return netty(NettyTransport.weft(), _ -> {});
        }
    }

    /** Netty's epoll transport with {@code SslHandler} on the JDK's engines. */
    public static class Epoll extends SecuredLibrary {
        public Epoll() {
            this(SslProvider.JDK);
        }

        Epoll(SslProvider provider) {
            super(provider);
        }

        @Override
        Library secure(Handshakes handshakes) {
            return netty(NettyTransport.epoll(), new NettyEngines(handshakes)::addHandler);
        }
    }

    /** The same on BoringSSL's engines. */
    public static final class EpollOnBoringSsl extends Epoll {
        public EpollOnBoringSsl() {
            super(SslProvider.OPENSSL_REFCNT);
        }
    }

    private final SslProvider provider;

    SecuredLibrary(SslProvider provider) {
        this.provider = provider;
    }

    abstract Library secure(Handshakes handshakes);

    @Override
    final Client newClient(Traffic traffic, int processor) throws Exception {
        Handshakes handshakes = new Handshakes(provider);
        return new SecuredClient(secure(handshakes).newClient(traffic, processor), traffic, handshakes);
    }

    @Override
    final Server newServer(Traffic traffic, int processor) throws Exception {
        return secure(new Handshakes(provider)).newServer(traffic, processor);
    }

    @Override
    public final List<String> jvmOptions() {
        return Stream.concat(NettyLibrary.JVM_OPTIONS.stream(), Stream.of("-Dio.netty.allocator.type=pooled"))
                .toList();
    }

    static Library netty(NettyTransport transport, Consumer<Channel> addSecurity) {
        return new NettyLibrary() {
            @Override
            NettyTransport transport() {
                return transport.withSetUp(
                        addSecurity.andThen(channel -> channel.config().setWriteBufferWaterMark(WATER_MARKS)));
            }
        };
    }
}
