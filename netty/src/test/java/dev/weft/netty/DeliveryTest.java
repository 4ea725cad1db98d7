package dev.weft.netty;

import static dev.weft.netty.ChannelPair.randomBytes;
import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.EventLoopGroup;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When the futures of writes and closes complete, and with what outcome. */
@ParameterizedClass
@EnumSource
@ExtendWith(LeakCheck.class)
class DeliveryTest {
    private static final int PIECE = 4000;

    private final TestTransport transport;

    DeliveryTest(TestTransport transport) {
        this.transport = transport;
    }

    private ServerBootstrap stalledServer() {
        return transport
                .server()
                .childOption(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.SO_RCVBUF, 1 << 16);
    }

    private static List<ChannelFuture> writeInPiecesAndClose(RecordingHandler peer, byte[] data) throws Exception {
        WeftChannel channel = peer.channel();
        return peer.inLoop(() -> {
            List<ChannelFuture> writes = new ArrayList<>();
            for (int start = 0; start < data.length; start += PIECE) {
                writes.add(channel.writeAndFlush(wrappedBuffer(data, start, PIECE)));
            }
            var _ = channel.close();
            return writes;
        });
    }

    @Test
    void writesThatACloseOvertakesArriveAndSucceed() throws Exception {
        byte[] data = randomBytes(50 * PIECE);
        try (ChannelPair pair = ChannelPair.of(stalledServer(), transport.client())) {
            List<ChannelFuture> writes = writeInPiecesAndClose(pair.client(), data);
            pair.client().awaitEvent(RecordingHandler.INACTIVE);
            assertThat(writes.getLast().isDone()).isFalse();

            pair.server().channel().config().setAutoRead(true);
            assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE)).containsExactly(RecordingHandler.INACTIVE);
            assertThat(pair.server().await(0)).isEqualTo(data);
            writes.getLast().sync();
            assertThat(writes).allMatch(ChannelFuture::isSuccess);
        }
    }

    @Test
    void aReaderThatOutlastsTheCloseTimeoutGetsEveryWriteThatSucceededAndTheOthersFail() throws Exception {
        byte[] data = randomBytes(50 * PIECE);
        EventLoopGroup group = transport.newGroup(transport.config().with("WEFT_CLOSE_TIMEOUT", "200ms"));
        ChannelPair pair =
                ChannelPair.of(stalledServer(), new Bootstrap().group(group).channel(WeftChannel.class));
        pair.client().channel().writeAndFlush(wrappedBuffer(data, 0, PIECE)).sync();
        List<ChannelFuture> writes = writeInPiecesAndClose(pair.client(), Arrays.copyOfRange(data, PIECE, data.length));
        assertThat(writes.getLast().await().cause())
                .isInstanceOf(SocketException.class)
                .hasMessageStartingWith("Connection timed out");
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
        assertThat(writes).allMatch(ChannelFuture::isDone);
        long succeeded = 1 + writes.stream().filter(ChannelFuture::isSuccess).count();

        pair.server().channel().config().setAutoRead(true);
        assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE).getFirst())
                .isInstanceOf(SocketException.class);
        byte[] received = pair.server().await((int) succeeded * PIECE);
        assertThat(received).isEqualTo(Arrays.copyOf(data, received.length));
    }

    @Test
    void aCloseDoesNotWaitForAStalledReaderAndALingeringOneFails() throws Exception {
        try (ChannelPair plain = ChannelPair.of(stalledServer(), transport.client());
                ChannelPair lingering =
                        ChannelPair.of(stalledServer(), transport.client().option(ChannelOption.SO_LINGER, 1))) {
            ChannelFuture write = plain.client().channel().writeAndFlush(wrappedBuffer(randomBytes(200_000)));
            var _ = lingering.client().channel().writeAndFlush(wrappedBuffer(randomBytes(200_000)));
            ChannelFuture lingered = lingering.client().channel().close();
            plain.client().channel().close().sync();
            assertThat(write.isDone()).isFalse();
            assertThat(lingered.await().cause()).hasMessageContainingAll("Connection timed out", "SO_LINGER");
        }
    }

    @Test
    void aResetFailsTheWritesInTheSendBuffer() throws Exception {
        try (ChannelPair pair = ChannelPair.of(stalledServer(), transport.client())) {
            WeftChannel client = pair.client().channel();
            ChannelFuture write = pair.client().inLoop(() -> client.writeAndFlush(wrappedBuffer(randomBytes(200_000))));
            pair.server().channel().config().setSoLinger(0);
            pair.server().channel().close().sync();
            assertThat(write.await().cause()).hasMessageStartingWith("Connection reset");
        }
    }

    @Test
    void aWriteSucceedsIfItsReaderClosesOnReadingIt() throws Exception {
        for (int round = 0; round < 20; round++) {
            try (ChannelPair pair = ChannelPair.on(transport)) {
                pair.server().addFirst(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object bytes) {
                        context.fireChannelRead(bytes);
                        var _ = context.close();
                    }
                });
                pair.client()
                        .channel()
                        .writeAndFlush(wrappedBuffer(randomBytes(10)))
                        .sync();
                assertThat(pair.server().await(10)).isEqualTo(randomBytes(10));
            }
        }
    }

    @Test
    void aWriteToAPeerThatHasGoneFailsOnlyAfterItsLastBytesAreRead() throws Exception {
        byte[] data = randomBytes(500_000);
        try (ChannelPair pair =
                ChannelPair.of(transport.server().childOption(ChannelOption.AUTO_READ, false), transport.client())) {
            WeftChannel server = pair.server().channel();
            pair.client().channel().writeAndFlush(wrappedBuffer(data)).sync();
            pair.client().channel().config().setSoLinger(0);
            pair.client().channel().close().sync();
            while (pair.server()
                    .inLoop(() -> ((StreamConnection) server.connection())
                            .endpoint
                            .status()
                            .isOk())) {
                Thread.sleep(1);
            }
            ChannelFuture write = pair.server().inLoop(() -> {
                server.config().setAutoRead(true);
                return server.writeAndFlush(wrappedBuffer(randomBytes(10))).addListener(ChannelFutureListener.CLOSE);
            });
            assertThat(write.await().cause()).hasMessageStartingWith("Connection reset");
            assertThat(pair.server().await(data.length)).isEqualTo(data);
        }
    }

    /** Netty's WebSocket handshake, for one, installs its encoder in the listener of its request. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteSucceedsBeforeItsAnswerIsRead(boolean answerHasPromise) throws Exception {
        try (ChannelPair pair = ChannelPair.on(transport)) {
            pair.server().addFirst(new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                    var _ = context.writeAndFlush(
                            bytes, answerHasPromise ? context.newPromise() : context.voidPromise());
                }
            });
            CompletableFuture<Integer> inOrder = new CompletableFuture<>();
            pair.client().addFirst(new ChannelInboundHandlerAdapter() {
                private ChannelFuture write;
                private int trips;

                @Override
                public void handlerAdded(ChannelHandlerContext context) {
                    write = context.writeAndFlush(wrappedBuffer(randomBytes(1)));
                }

                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                    if (write.isSuccess() && ++trips < 200) {
                        write = context.writeAndFlush(bytes);
                    } else {
                        ((ByteBuf) bytes).release();
                        inOrder.complete(trips);
                    }
                }
            });
            assertThat(inOrder.get()).isEqualTo(200);
        }
    }

    @Test
    void aWriteThatIsSentInPlaceSucceedsBeforeItsAnswerIsRead() throws Exception {
        int length = 40 * 1024;
        try (ChannelPair pair = ChannelPair.on(transport)) {
            pair.server().addFirst(new ChannelInboundHandlerAdapter() {
                private int received;

                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                    received += ((ByteBuf) bytes).readableBytes();
                    ((ByteBuf) bytes).release();
                    if (received % length == 0) {
                        var _ = context.writeAndFlush(wrappedBuffer(new byte[1]), context.voidPromise());
                    }
                }
            });
            CompletableFuture<Integer> inOrder = new CompletableFuture<>();
            pair.client().addFirst(new ChannelInboundHandlerAdapter() {
                private ChannelFuture write;
                private int trips;

                @Override
                public void handlerAdded(ChannelHandlerContext context) {
                    write = context.writeAndFlush(
                            PooledByteBufAllocator.DEFAULT.directBuffer(length).writeZero(length));
                }

                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                    ((ByteBuf) bytes).release();
                    if (write.isSuccess() && ++trips < 500) {
                        handlerAdded(context);
                    } else {
                        inOrder.complete(trips);
                    }
                }
            });
            assertThat(inOrder.get()).isEqualTo(500);
        }
    }

    @Test
    void aProgressivePromiseCountsEveryByte() throws Exception {
        byte[] data = randomBytes(1 << 20);
        try (ChannelPair pair = ChannelPair.on(transport)) {
            WeftChannel client = pair.client().channel();
            AtomicLong progressed = new AtomicLong();
            var promise = client.newProgressivePromise().addListener(new ChannelProgressiveFutureListener() {
                @Override
                public void operationProgressed(ChannelProgressiveFuture write, long progress, long total) {
                    progressed.set(progress);
                }

                @Override
                public void operationComplete(ChannelProgressiveFuture write) {}
            });
            client.writeAndFlush(wrappedBuffer(data), promise).sync();
            assertThat(progressed).hasValue(data.length);
        }
    }

    @Test
    void aWriteToABlockedLoopSucceedsOnceThatRuns() throws Exception {
        byte[] data = randomBytes(2 << 20);
        try (ChannelPair pair = ChannelPair.on(transport)) {
            CountDownLatch release = pair.server().blockLoop();
            ChannelFuture write = pair.client().channel().writeAndFlush(wrappedBuffer(data));
            boolean doneEarly = write.await(100, TimeUnit.MILLISECONDS);
            release.countDown();
            assertThat(doneEarly).isFalse();
            write.sync();
            assertThat(pair.server().await(data.length)).isEqualTo(data);
        }
    }
}
