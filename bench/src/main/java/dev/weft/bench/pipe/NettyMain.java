package dev.weft.bench.pipe;

import dev.weft.bench.model.Measurement;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.LongSupplier;

/**
 * One of two JVMs with one pinned Netty event loop each. Its arguments are a {@link NettyTransport} and an {@link End}.
 * The main threads only watch: the client's takes the time, and asks the server's how much its loop has run.
 */
public final class NettyMain {
    /** Both processors are busy, so the JIT needs long. */
    private static final Duration WARM_UP = Duration.ofSeconds(4);

    private NettyMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException, ExecutionException {
        Parent.follow();
        NettyTransport transport = NettyTransport.valueOf(arguments[0]);
        End end = End.fromArguments(List.of(arguments).subList(1, arguments.length))
                .getFirst();
        EventLoopGroup loop =
                new MultiThreadIoEventLoopGroup(1, Thread.ofPlatform().daemon().factory(), transport.newFactory());
        long thread = Pinning.pinThreadOf(loop, end.processor());
        LongSupplier cpuNanos = () -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread);
        try (Door door = new Door(end);
                SocketChannel peer = door.meet()) {
            if (end.isServer()) {
                ServerBootstrap server = new ServerBootstrap().group(loop).channel(transport.serverChannel());
                var bound = server.childHandler(NettyLoad.server(end.workload()))
                        .bind(transport.address(end, 0))
                        .sync()
                        .channel()
                        .localAddress();
                Notes.exchange(peer, String.valueOf(bound instanceof InetSocketAddress at ? at.getPort() : 0));
                reportCpu(peer.socket(), cpuNanos);
            } else {
                int port = Integer.parseInt(Notes.exchange(peer, ""));
                NettyLoad load = new NettyLoad(end.workload());
                Bootstrap client = new Bootstrap().group(loop).channel(transport.channel());
                client.handler(load).connect(transport.address(end, port)).sync();
                System.out.println(
                        measure(load, end.seconds(), peer.socket(), cpuNanos).toLine());
            }
        }
    }

    private static void reportCpu(Socket client, LongSupplier cpuNanos) throws IOException {
        while (client.getInputStream().read() >= 0) {
            new DataOutputStream(client.getOutputStream()).writeLong(cpuNanos.getAsLong());
        }
    }

    private static Measurement measure(NettyLoad load, double seconds, Socket server, LongSupplier cpuNanos)
            throws IOException, InterruptedException {
        Thread.sleep(WARM_UP.multipliedBy(load.isSparse() ? 4 : 1));
        Sample first = Sample.take(load, server, cpuNanos);
        Thread.sleep(Duration.ofNanos((long) (seconds * 1e9)));
        Sample last = Sample.take(load, server, cpuNanos);
        double count = (double) (last.messages - first.messages);
        if (count == 0 || load.hasEnded()) {
            throw new IOException("the connection stalled or ended after " + last.messages + " messages");
        }
        return new Measurement((double) (last.nanos - first.nanos) / count)
                .with(Measurement.CPU_NANOS, (double) (last.cpuNanos - first.cpuNanos) / count);
    }

    private record Sample(long messages, long nanos, long cpuNanos) {
        static Sample take(NettyLoad load, Socket server, LongSupplier ownCpuNanos) throws IOException {
            server.getOutputStream().write(0);
            long cpuNanos = new DataInputStream(server.getInputStream()).readLong() + ownCpuNanos.getAsLong();
            return new Sample(load.messages(), load.nanos(), cpuNanos);
        }
    }
}
