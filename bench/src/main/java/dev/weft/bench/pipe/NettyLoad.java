package dev.weft.bench.pipe;

import dev.weft.bench.model.Workload;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The client's handler in the Netty suite. It runs a workload for ever, and counts the messages. */
public final class NettyLoad extends ChannelInboundHandlerAdapter {
    /** One round trip after another. */
    public static final String PING_PONG = "netty_lat";

    /** A round trip each millisecond, so that both loops go to sleep in between. */
    public static final String SPARSE = "netty_sparse";

    /** Writes for as long as the channel is writable, and then flushes. */
    public static final String STREAM = "netty_bw";

    /** Paced trips alone would take minutes to get their code compiled. */
    private static final int UNPACED_MESSAGES = 40_000;

    private final String test;
    private final int size;
    private final AtomicLong messages = new AtomicLong();
    private volatile long sparseNanos;
    private volatile boolean ended;
    private long sentAt;
    private int missing;

    NettyLoad(Workload workload) {
        test = workload.test();
        size = Math.toIntExact(workload.size());
    }

    /** Returns the handler for the other end, which echoes round trips and drops a stream. */
    static ChannelHandler server(Workload workload) {
        boolean echoes = !workload.test().equals(STREAM);
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                if (echoes) {
                    var _ = context.writeAndFlush(bytes, context.voidPromise());
                } else {
                    ReferenceCountUtil.release(bytes);
                }
            }
        };
    }

    /** Returns the messages so far. A round trip has two. */
    long messages() {
        return messages.get();
    }

    /** Returns a clock that runs while messages are under way. */
    long nanos() {
        return isSparse() ? sparseNanos : System.nanoTime();
    }

    boolean isSparse() {
        return test.equals(SPARSE);
    }

    boolean hasEnded() {
        return ended;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (test.equals(STREAM)) {
            stream(context);
        } else {
            ping(context);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        ended = true;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        missing -= bytes.readableBytes();
        bytes.release();
        if (missing > 0) {
            return;
        }
        count(2);
        if (isSparse() && messages.getPlain() > UNPACED_MESSAGES) {
            sparseNanos = nanos() + System.nanoTime() - sentAt;
            var _ = context.executor().schedule(() -> ping(context), 1, TimeUnit.MILLISECONDS);
        } else {
            ping(context);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (test.equals(STREAM) && context.channel().isWritable()) {
            context.executor().execute(() -> stream(context));
        }
    }

    private void ping(ChannelHandlerContext context) {
        if (isSparse()) {
            sentAt = System.nanoTime();
        }
        missing = size;
        write(context);
        context.flush();
    }

    private void stream(ChannelHandlerContext context) {
        while (context.channel().isWritable()) {
            write(context);
            count(1);
        }
        context.flush();
    }

    private void write(ChannelHandlerContext context) {
        var _ = context.write(context.alloc().directBuffer(size).writerIndex(size), context.voidPromise());
    }

    private void count(int more) {
        messages.setRelease(messages.getPlain() + more);
    }
}
