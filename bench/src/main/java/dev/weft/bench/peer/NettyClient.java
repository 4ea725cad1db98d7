package dev.weft.bench.peer;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * A client on Netty, with one event loop for all its channels ({@code peers=N}). With {@code pause=MICROSECONDS}, a
 * ping-pong rests after each round trip.
 */
final class NettyClient implements Client {
    /**
     * With its real pauses, a ping-pong would take many seconds to be compiled. So it first runs with shorter ones, which
     * are still long enough for every event loop to sleep.
     */
    private static final int WARM_UP_PAUSE_MICROS = 220;

    private static final int PACED_WARM_UP_MESSAGES = 12_000;

    /** Much of a stream's code runs once for several messages, and is compiled only after quiet spells of the compiler. */
    private static final int STREAM_WARM_UP_MESSAGES = 80_000;

    private static final long WARM_UP_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final EventLoopGroup loop;
    private final Bootstrap bootstrap;
    private final Traffic traffic;
    private final List<ChannelFuture> connections = new ArrayList<>();
    private long warmUpMessages;
    private int pauseMicros;
    private long roundTripNanos;
    private long messages;

    NettyClient(NettyTransport transport, Traffic traffic, int processor) {
        this.traffic = traffic;
        loop = transport.newPinnedLoop(processor);
        bootstrap =
                new Bootstrap().group(loop).channel(transport.channel()).handler(transport.newInitializer(Sender::new));
    }

    @Override
    public String address() {
        return "none";
    }

    @Override
    public void connect(String port) {
        while (connections.size() < traffic.peers()) {
            connections.add(bootstrap.connect(Loopback.at(port)));
        }
    }

    @Override
    public long run(long deadlineNanos) throws InterruptedException, ExecutionException {
        int pause = traffic.number("pause", 0);
        int least = pause > 0 ? PACED_WARM_UP_MESSAGES : traffic.isPingPong() ? 0 : STREAM_WARM_UP_MESSAGES;
        // A long message counts once for each 64 KiB.
        while (warmUpMessages * Math.ceilDiv(traffic.size(), 64 << 10) < least) {
            run(System.nanoTime() + WARM_UP_TURN_NANOS, Math.min(pause, WARM_UP_PAUSE_MICROS));
            warmUpMessages += messages;
        }
        run(deadlineNanos, pause);
        return messages;
    }

    private void run(long deadlineNanos, int pause) throws InterruptedException, ExecutionException {
        pauseMicros = pause;
        roundTripNanos = 0;
        List<CompletableFuture<Long>> counts = new ArrayList<>();
        for (ChannelFuture connection : connections) {
            Channel channel = connection.sync().channel();
            CompletableFuture<Long> count = new CompletableFuture<>();
            loop.execute(() -> channel.pipeline().get(Sender.class).start(channel, deadlineNanos, count));
            counts.add(count);
        }
        messages = 0;
        for (CompletableFuture<Long> count : counts) {
            messages += count.get();
        }
    }

    @Override
    public Map<String, Double> figures() {
        return pauseMicros > 0 ? Map.of(NettyLibrary.LATENCY, (double) roundTripNanos / (double) messages) : Map.of();
    }

    private final class Sender extends NettyMessenger {
        private final boolean isPingPong = traffic.isPingPong();
        private final int batch = traffic.batch();
        private CompletableFuture<Long> count = new CompletableFuture<>();
        private long deadlineNanos;
        private long pingNanos;
        private long sent;
        private boolean isStreaming;

        Sender() {
            super(traffic);
        }

        void start(Channel channel, long deadline, CompletableFuture<Long> result) {
            count = result;
            deadlineNanos = deadline;
            sent = 1;
            isStreaming = !isPingPong;
            if (isPingPong) {
                sendTimedPing(channel);
            } else {
                stream(channel);
            }
        }

        private void sendTimedPing(Channel channel) {
            pingNanos = System.nanoTime();
            send(channel, true);
        }

        @Override
        void onFlagged(Channel channel) {
            if (pauseMicros > 0) {
                roundTripNanos += System.nanoTime() - pingNanos;
            }
            if (!isPingPong || (sent % batch == 0 && !isInTime())) {
                count.complete(isPingPong ? 2 * sent : sent);
                return;
            }
            sent++;
            if (pauseMicros > 0) {
                var _ = channel.eventLoop().schedule(() -> sendTimedPing(channel), pauseMicros, TimeUnit.MICROSECONDS);
            } else {
                send(channel, true);
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            if (context.channel().isWritable()) {
                context.executor().execute(() -> stream(context.channel()));
            }
        }

        private void stream(Channel channel) {
            while (isStreaming && channel.isWritable()) {
                for (int index = 0; index < batch; index++) {
                    send(channel, false);
                }
                sent += batch;
                isStreaming = isInTime();
                if (!isStreaming) {
                    send(channel, true);
                }
            }
            channel.flush();
        }

        private boolean isInTime() {
            return System.nanoTime() - deadlineNanos < 0;
        }
    }
}
