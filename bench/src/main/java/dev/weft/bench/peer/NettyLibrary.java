package dev.weft.bench.peer;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Netty, or gRPC on Netty, on one of several transports. */
public abstract class NettyLibrary extends Library {
    /** The figure for half a round trip, in a ping-pong with pauses. */
    public static final String LATENCY = "latency";

    static final List<String> JVM_OPTIONS =
            List.of("--sun-misc-unsafe-memory-access=allow", "-Dio.netty.leakDetection.level=disabled");

    /** Weft's transport. */
    public static final class Weft extends NettyLibrary {
        @Override
        NettyTransport transport() {
            return NettyTransport.weft();
        }
    }

    /** Netty's epoll transport. */
    public static final class Epoll extends NettyLibrary {
        @Override
        NettyTransport transport() {
            return NettyTransport.epoll();
        }
    }

    /** Netty's NIO transport. */
    public static final class Nio extends NettyLibrary {
        @Override
        NettyTransport transport() {
            return NettyTransport.nio();
        }
    }

    /** Weft's transport on the portable path. */
    public static final class Portable extends NettyLibrary {
        @Override
        NettyTransport transport() {
            return NettyTransport.weft();
        }

        @Override
        public List<String> jvmOptions() {
            return Stream.concat(JVM_OPTIONS.stream(), Stream.of(WeftLibrary.Portable.OPTION))
                    .toList();
        }
    }

    /** A server on Weft's transport, whose client is on NIO. */
    public static final class PlainClient extends NettyLibrary {
        @Override
        NettyTransport transport() {
            return NettyTransport.weft();
        }

        @Override
        Client newClient(Traffic traffic, int processor) {
            return new NettyClient(NettyTransport.nio(), traffic, processor);
        }
    }

    abstract NettyTransport transport();

    @Override
    Client newClient(Traffic traffic, int processor) {
        return isGrpc(traffic)
                ? new GrpcClient(transport(), traffic, processor)
                : new NettyClient(transport(), traffic, processor);
    }

    @Override
    Server newServer(Traffic traffic, int processor) throws IOException, InterruptedException {
        return isGrpc(traffic)
                ? new GrpcServer(transport(), traffic, processor)
                : new NettyServer(transport(), traffic, processor);
    }

    private static boolean isGrpc(Traffic traffic) {
        return traffic.operation().startsWith("grpc_");
    }

    @Override
    public List<String> jvmOptions() {
        return JVM_OPTIONS;
    }
}
