package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.Pinning;
import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The healthy client on Netty, with one event loop. */
final class NettyClient implements Client {
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, WeftIoHandler.newFactory());
    private @Nullable ChannelFuture connection;

    NettyClient(int processor) throws InterruptedException, ExecutionException {
        Pinning.pinThreadOf(loop, processor);
    }

    @Override
    public void connect(InetSocketAddress server, Workload workload) {
        if (connection != null) {
            var _ = connection.channel().close();
        }
        connection = new Bootstrap()
                .group(loop)
                .channel(WeftChannel.class)
                .handler(new Sender(workload))
                .connect(server);
    }

    @Override
    public long run(long deadlineNanos) throws InterruptedException, ExecutionException {
        Channel channel = Objects.requireNonNull(connection).sync().channel();
        Sender sender = channel.pipeline().get(Sender.class);
        CompletableFuture<Long> messages = new CompletableFuture<>();
        loop.execute(() -> sender.start(channel, deadlineNanos, messages));
        return messages.get();
    }

    private static final class Sender extends NettyMessenger {
        private final boolean isPingPong;
        private final int batch;
        private CompletableFuture<Long> messages = new CompletableFuture<>();
        private long deadlineNanos;
        private long sent;
        private boolean isStreaming;

        Sender(Workload workload) {
            super(workload);
            isPingPong = workload.isPingPong();
            batch = Client.batchOf(workload);
        }

        void start(Channel channel, long deadline, CompletableFuture<Long> result) {
            messages = result;
            deadlineNanos = deadline;
            sent = 1;
            isStreaming = !isPingPong;
            if (isPingPong) {
                send(channel, true);
            } else {
                stream(channel);
            }
        }

        @Override
        void onFlagged(Channel channel) {
            if (isPingPong && (sent % batch != 0 || isInTime())) {
                sent++;
                send(channel, true);
            } else {
                messages.complete(isPingPong ? 2 * sent : sent);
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
                for (int count = 0; count < batch; count++) {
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
