package dev.weft.bench.peer;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** A server on Netty, which also has ports for idle and for stalled clients. */
final class NettyServer extends EventLoopServer implements Crowd {
    private final NettyTransport transport;
    private final int port;
    private final int idlePort;
    private final int stalledPort;
    private final List<Channel> idle = new ArrayList<>();
    private final List<ChannelFuture> unsent = new ArrayList<>();

    NettyServer(NettyTransport transport, Traffic traffic, int processor) throws InterruptedException {
        super(transport, processor);
        this.transport = transport;
        port = bind(true, () -> new NettyMessenger(traffic) {
            @Override
            void onFlagged(Channel client) {
                send(client, true);
            }
        });
        idlePort = bind(true, () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                idle.add(context.channel());
            }

            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                ReferenceCountUtil.release(bytes);
            }
        });
        ByteBuf output = Unpooled.directBuffer(BYTES_FOR_STALLED_CLIENT).writerIndex(BYTES_FOR_STALLED_CLIENT);
        stalledPort = bind(false, () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                unsent.add(context.writeAndFlush(output.retainedDuplicate()));
            }
        });
        pause();
    }

    @Override
    public String address() {
        return String.valueOf(port);
    }

    @Override
    public String askCrowd(Function<Crowd, String> question) {
        return question.apply(this);
    }

    @Override
    public String ports() {
        return idlePort + " " + stalledPort;
    }

    @Override
    public String count() {
        return idle.stream().filter(Channel::isActive).count() + " "
                + unsent.stream().filter(write -> !write.isDone()).count();
    }

    private int bind(boolean reads, Supplier<ChannelHandler> handlers) throws InterruptedException {
        Channel listener = new ServerBootstrap()
                .group(loop)
                .channel(transport.serverChannel())
                .childOption(ChannelOption.AUTO_READ, reads)
                .childHandler(transport.newInitializer(handlers))
                .bind(Loopback.at(0))
                .sync()
                .channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }
}
