package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.Pinning;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** A server on Netty, with all its channels on one event loop. Pausing blocks that loop, and so hands over its state. */
final class NettyServer implements Server {
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, WeftIoHandler.newFactory());
    private final Map<ClientKind, Integer> ports = new EnumMap<>(ClientKind.class);
    private final List<Channel> idle = new ArrayList<>();
    private final List<ChannelFuture> unsent = new ArrayList<>();
    private final ByteBuf output = Unpooled.directBuffer(UNSENT_BYTES).writerIndex(UNSENT_BYTES);
    private final Semaphore paused = new Semaphore(0);
    private final Semaphore resumed = new Semaphore(0);
    private @Nullable Workload expected;

    NettyServer(int processor) throws InterruptedException, ExecutionException {
        Pinning.pinThreadOf(loop, processor);
        for (ClientKind kind : ClientKind.values()) {
            Channel listener = new ServerBootstrap()
                    .group(loop)
                    .channel(WeftServerChannel.class)
                    .childOption(ChannelOption.AUTO_READ, kind != ClientKind.STALLED)
                    .childHandler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel client) {
                            client.pipeline().addLast(handlerOf(kind));
                        }
                    })
                    .bind(Loopback.at(0))
                    .sync()
                    .channel();
            ports.put(kind, ((InetSocketAddress) listener.localAddress()).getPort());
        }
        pause();
    }

    @Override
    public int port(ClientKind kind) {
        return Objects.requireNonNull(ports.get(kind));
    }

    /** The last client's channel closes when the client does. */
    @Override
    public void expect(Workload workload) {
        expected = workload;
    }

    @Override
    public void resume() {
        resumed.release();
    }

    @Override
    public void pause() throws InterruptedException {
        loop.execute(() -> {
            paused.release();
            resumed.acquireUninterruptibly();
        });
        paused.acquire();
    }

    @Override
    public long idleClients() {
        return idle.stream().filter(Channel::isActive).count();
    }

    @Override
    public long stalledClients() {
        return unsent.stream().filter(write -> !write.isDone()).count();
    }

    private ChannelInboundHandlerAdapter handlerOf(ClientKind kind) {
        return switch (kind) {
            case HEALTHY ->
                new NettyMessenger(Objects.requireNonNull(expected)) {
                    @Override
                    void onFlagged(Channel client) {
                        send(client, true);
                    }
                };
            case IDLE ->
                new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelActive(ChannelHandlerContext context) {
                        idle.add(context.channel());
                    }

                    @Override
                    public void channelRead(ChannelHandlerContext context, Object bytes) {
                        ReferenceCountUtil.release(bytes);
                    }
                };
            case STALLED ->
                new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelActive(ChannelHandlerContext context) {
                        unsent.add(context.writeAndFlush(output.retainedDuplicate()));
                    }
                };
        };
    }
}
