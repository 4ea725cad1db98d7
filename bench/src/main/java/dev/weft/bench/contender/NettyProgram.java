package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Results;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.NettyMain;
import dev.weft.bench.pipe.NettyTransport;
import java.io.IOException;
import java.util.List;

/** One Netty program. Epoll on TCP meets Weft's shared memory too, since that is what a program would change from. */
public record NettyProgram(String name, NettyTransport transport) implements Contender {
    public static final NettyProgram ON_WEFT = new NettyProgram(Results.WEFT, NettyTransport.WEFT);
    public static final NettyProgram EPOLL = new NettyProgram("epoll", NettyTransport.EPOLL_TCP);
    public static final NettyProgram EPOLL_UNIX = new NettyProgram("epoll-unix", NettyTransport.EPOLL_UNIX);

    /** Netty at its fastest, whatever the transport. */
    public static final List<String> JVM_OPTIONS =
            List.of("--sun-misc-unsafe-memory-access=allow", "-Dio.netty.leakDetection.level=disabled");

    @Override
    public boolean runs(Workload workload) {
        return workload.test().startsWith("netty_")
                && (transport != NettyTransport.EPOLL_UNIX || workload.transport() == Transport.SHM);
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        return new PipeRun(
                        NettyMain.class,
                        transport.name(),
                        JVM_OPTIONS,
                        workload.transport().environment())
                .measure(workload, rig);
    }
}
