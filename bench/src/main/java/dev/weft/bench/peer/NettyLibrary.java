package dev.weft.bench.peer;

import java.io.IOException;
import java.util.List;

/** Netty, or gRPC on Netty, on one of two transports. */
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
