package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.NettyMain;
import dev.weft.bench.pipe.NettyTransport;
import java.io.IOException;
import java.util.List;

/** Netty's native transport. On TCP it meets Weft's shared memory too, since that is what a program would change from. */
public record NettyEpoll(String name, NettyTransport transport) implements Contender {
    public static final NettyEpoll TCP = new NettyEpoll("epoll", NettyTransport.EPOLL_TCP);
    public static final NettyEpoll UNIX = new NettyEpoll("epoll-unix", NettyTransport.EPOLL_UNIX);

    /** Netty at its fastest, whatever the transport. */
    private static final List<String> JVM_OPTIONS =
            List.of("--sun-misc-unsafe-memory-access=allow", "-Dio.netty.leakDetection.level=disabled");

    static boolean isNettyTest(Workload workload) {
        return workload.test().startsWith("netty_");
    }

    static PipeRun runOf(NettyTransport transport, Workload workload) {
        return new PipeRun(NettyMain.class, transport.name(), JVM_OPTIONS, Perftest.environment(workload.transport()));
    }

    @Override
    public boolean runs(Workload workload) {
        return isNettyTest(workload)
                && (transport == NettyTransport.EPOLL_TCP || workload.transport() == Transport.SHM);
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        return runOf(transport, workload).measure(workload, rig);
    }
}
