package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One end of a connection, which records what its pipeline sees. Its waits are bounded by the test's timeout. */
final class RecordingHandler extends SimpleChannelInboundHandler<ByteBuf> {
    static final String INACTIVE = "inactive";

    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final List<Object> events = new ArrayList<>();
    private WeftChannel channel;

    @Override
    public synchronized void channelActive(ChannelHandlerContext context) {
        channel = context.channel() instanceof WeftChannel own ? own : null;
        notifyAll();
    }

    @Override
    protected synchronized void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        received.writeBytes(ByteBufUtil.getBytes(bytes));
        notifyAll();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        record(INACTIVE);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        record(event);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        record(failure);
    }

    private synchronized void record(Object event) {
        events.add(event);
        notifyAll();
    }

    synchronized WeftChannel channel() throws InterruptedException {
        while (channel == null) {
            wait();
        }
        return channel;
    }

    <T> T inLoop(Callable<T> task) throws Exception {
        return channel().eventLoop().submit(task).get();
    }

    /** Adds a handler in the loop. Added from elsewhere, it could miss the next bytes. */
    void addFirst(ChannelHandler handler) throws Exception {
        inLoop(() -> channel().pipeline().addFirst(handler));
    }

    /** Keeps this end's loop from running until the result is counted down. */
    CountDownLatch blockLoop() throws InterruptedException {
        CountDownLatch blocked = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        var _ = channel().eventLoop().submit(() -> {
            blocked.countDown();
            return release.await(2, TimeUnit.MINUTES);
        });
        blocked.await();
        return release;
    }

    /** Waits until at least this many bytes have arrived, and returns all that have. */
    synchronized byte[] await(int bytes) throws InterruptedException {
        while (received.size() < bytes) {
            assertThat(events).as("after %d bytes", received.size()).doesNotContain(INACTIVE);
            wait();
        }
        return received.toByteArray();
    }

    /** Waits for an event, and returns all events and exceptions so far. */
    synchronized List<Object> awaitEvent(Object event) throws InterruptedException {
        while (!events.contains(event)) {
            wait();
        }
        return List.copyOf(events);
    }
}
