package dev.weft.netty;

import static dev.weft.netty.ChannelPair.randomBytes;
import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.util.IllegalReferenceCountException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetConnectedException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Behaviour that a socket gets from its kernel buffers, and cases that Netty's suite runs only against JDK sockets. */
@ParameterizedClass
@EnumSource
@ExtendWith(LeakCheck.class)
class WeftChannelTest {
    private static final int SMALL_BUFFER = 16 * 1024;

    private final TestTransport transport;

    WeftChannelTest(TestTransport transport) {
        this.transport = transport;
    }

    private ChannelPair withServerNotReading() throws InterruptedException {
        return ChannelPair.of(
                transport
                        .server()
                        .childOption(ChannelOption.AUTO_READ, false)
                        .childOption(ChannelOption.SO_RCVBUF, SMALL_BUFFER),
                transport.client());
    }

    @Test
    void bothEndsUseTheTransportAndAgreeOnAddresses() throws Exception {
        try (ChannelPair pair = ChannelPair.on(transport)) {
            WeftChannel client = pair.client().channel();
            WeftChannel server = pair.server().channel();
            assertThat(pair.client().inLoop(client::lanes)).containsExactly(transport.transportName());
            assertThat(pair.server().inLoop(server::lanes)).containsExactly(transport.transportName());
            assertThat(client.localAddress()).isNotNull().isEqualTo(server.remoteAddress());
            assertThat(client.remoteAddress()).isNotNull().isEqualTo(server.localAddress());
        }
    }

    @Test
    void writesThatSucceededSurviveACloseAndTheReuseOfTheirBuffer() throws Exception {
        byte[] data = randomBytes(200_000);
        try (ChannelPair pair =
                ChannelPair.of(transport.server().childOption(ChannelOption.AUTO_READ, false), transport.client())) {
            WeftChannel client = pair.client().channel();
            byte[] reused = new byte[1000];
            for (int start = 0; start < data.length; start += reused.length) {
                System.arraycopy(data, start, reused, 0, reused.length);
                client.writeAndFlush(wrappedBuffer(reused)).sync();
            }
            client.close().sync();
            pair.server().channel().config().setAutoRead(true);
            assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE)).containsExactly(RecordingHandler.INACTIVE);
            assertThat(pair.server().await(0)).isEqualTo(data);
        }
    }

    @Test
    void aPeerThatDoesNotReadMakesTheChannelUnwritableUntilItDoes() throws Exception {
        byte[] data = randomBytes(2 << 20);
        try (ChannelPair pair = withServerNotReading()) {
            WeftChannel client = pair.client().channel();
            ChannelFuture write = pair.client().inLoop(() -> client.writeAndFlush(wrappedBuffer(data)));
            assertThat(write.await(200, TimeUnit.MILLISECONDS)).isFalse();
            assertThat(client.isWritable()).isFalse();
            assertThat(pair.server().await(0)).isEmpty();

            pair.server().channel().config().setAutoRead(true);
            write.sync();
            assertThat(pair.client().inLoop(client::isWritable)).isTrue();
            assertThat(pair.server().await(data.length)).isEqualTo(data);
        }
    }

    @Test
    void closingFailsAStalledWriteAndReleasesItsBuffer() throws Exception {
        byte[] data = randomBytes(2 << 20);
        try (ChannelPair pair = withServerNotReading()) {
            ByteBuf buffer = wrappedBuffer(data);
            ChannelFuture write = pair.client().channel().writeAndFlush(buffer);
            pair.client().channel().close().sync();
            assertThat(write.await().cause()).isInstanceOf(ClosedChannelException.class);
            assertThat(buffer.refCnt()).isZero();

            pair.server().channel().config().setAutoRead(true);
            pair.server().awaitEvent(RecordingHandler.INACTIVE);
            byte[] received = pair.server().await(1);
            assertThat(received).isEqualTo(Arrays.copyOf(data, received.length));
        }
    }

    @Test
    void aResetFailsAStalledWrite() throws Exception {
        try (ChannelPair pair = withServerNotReading()) {
            WeftChannel client = pair.client().channel();
            ChannelFuture write = pair.client().inLoop(() -> client.writeAndFlush(wrappedBuffer(randomBytes(2 << 20))));
            pair.server().channel().config().setSoLinger(0);
            pair.server().channel().close().sync();
            assertThat(write.await().cause())
                    .isInstanceOf(SocketException.class)
                    .hasMessageStartingWith("Connection reset");
            pair.client().awaitEvent(RecordingHandler.INACTIVE);
        }
    }

    @Test
    void bothEndsCanCloseWithUnreadBytes() throws Exception {
        try (ChannelPair pair = withServerNotReading()) {
            WeftChannel client = pair.client().channel();
            WeftChannel server = pair.server().channel();
            client.config().setAutoRead(false).setSoLinger(1000);
            server.config().setSoLinger(1000);
            var _ = client.writeAndFlush(wrappedBuffer(randomBytes(4 << 20)));
            var _ = server.writeAndFlush(wrappedBuffer(randomBytes(4 << 20)));
            ChannelFuture closing = client.close();
            assertThat(server.close().await(20, TimeUnit.SECONDS)).isTrue();
            assertThat(closing.await(20, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void aLingeringCloseWaitsForTheDelivery() throws Exception {
        byte[] data = randomBytes(200_000);
        try (ChannelPair pair = withServerNotReading()) {
            WeftChannel client = pair.client().channel();
            client.config().setSoLinger(1000);
            ChannelFuture write = client.writeAndFlush(wrappedBuffer(data));
            ChannelFuture closing = client.close();
            assertThat(closing.await(200, TimeUnit.MILLISECONDS)).isFalse();

            pair.server().channel().config().setAutoRead(true);
            closing.sync();
            assertThat(write.isSuccess()).isTrue();
            assertThat(pair.server().await(data.length)).isEqualTo(data);
        }
    }

    @Test
    void aHalfCloseFollowsTheBufferedBytesAndLeavesTheOtherDirectionOpen() throws Exception {
        byte[] data = randomBytes(200_000);
        try (ChannelPair pair = withServerNotReading()) {
            WeftChannel client = pair.client().channel();
            WeftChannel server = pair.server().channel();
            ChannelFuture write = client.writeAndFlush(wrappedBuffer(data));
            client.shutdownOutput().sync();
            assertThat(client.isOutputShutdown()).isTrue();
            assertThat(client.isInputShutdown()).isFalse();
            assertThat(client.writeAndFlush(wrappedBuffer(data)).await().cause())
                    .isInstanceOf(ClosedChannelException.class);

            server.config().setAllowHalfClosure(true).setAutoRead(true);
            assertThat(pair.server().awaitEvent(ChannelInputShutdownReadComplete.INSTANCE))
                    .containsExactly(ChannelInputShutdownEvent.INSTANCE, ChannelInputShutdownReadComplete.INSTANCE);
            assertThat(pair.server().await(0)).isEqualTo(data);
            write.sync();
            assertThat(server.isInputShutdown()).isTrue();
            assertThat(server.isOutputShutdown()).isFalse();
            server.writeAndFlush(wrappedBuffer(data)).sync();
            assertThat(pair.client().await(data.length)).isEqualTo(data);
        }
    }

    @Test
    void aHalfCloseClosesAPeerThatDoesNotAllowIt() throws Exception {
        try (ChannelPair pair = ChannelPair.on(transport)) {
            pair.client().channel().shutdown().sync();
            assertThat(pair.client().channel().isShutdown()).isTrue();
            assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE)).containsExactly(RecordingHandler.INACTIVE);
        }
    }

    @Test
    void withoutAutoCloseAFailedWriteShutsDownOnlyTheOutput() throws Exception {
        try (ChannelPair pair = withServerNotReading()) {
            WeftChannel server = pair.server().channel();
            server.config().setAutoClose(false).setAllowHalfClosure(true);
            pair.client()
                    .channel()
                    .writeAndFlush(wrappedBuffer(randomBytes(100)))
                    .sync();
            pair.client().channel().close().sync();
            ChannelFuture write;
            do {
                write = server.writeAndFlush(wrappedBuffer(randomBytes(100))).await();
            } while (!server.isOutputShutdown());
            assertThat(write.cause()).hasCauseInstanceOf(SocketException.class);
            pair.server().awaitEvent(ChannelOutputShutdownEvent.INSTANCE);
            assertThat(server.isActive()).isTrue();

            server.config().setAutoRead(true);
            assertThat(pair.server().await(100)).isEqualTo(randomBytes(100));
        }
    }

    @Test
    void onlyAnActiveChannelCanBeShutDown() throws Exception {
        WeftChannel channel = (WeftChannel) transport
                .client()
                .handler(new RecordingHandler())
                .register()
                .sync()
                .channel();
        assertThat(channel.shutdownInput().await().cause()).isInstanceOf(NotYetConnectedException.class);
        assertThat(channel.shutdownOutput().await().cause()).isInstanceOf(NotYetConnectedException.class);
        channel.close().sync();
        assertThat(channel.shutdownInput().await().cause()).isInstanceOf(ClosedChannelException.class);
        assertThat(channel.shutdown().await().cause()).isInstanceOf(ClosedChannelException.class);
    }

    @Test
    void aBufferThatWasReleasedTooSoonEndsTheOutputAfterTheEarlierBytes() throws Exception {
        try (ChannelPair pair = ChannelPair.on(transport)) {
            WeftChannel client = pair.client().channel();
            ChannelFuture write = pair.client().inLoop(() -> {
                ByteBuf released = wrappedBuffer(randomBytes(20));
                var _ = client.write(wrappedBuffer(randomBytes(10)));
                ChannelFuture failing = client.write(released);
                released.release();
                client.flush();
                return failing;
            });
            assertThat(write.await().cause()).hasCauseInstanceOf(IllegalReferenceCountException.class);
            pair.server().awaitEvent(RecordingHandler.INACTIVE);
            assertThat(pair.server().await(0)).isEqualTo(randomBytes(10));
        }
    }

    @Test
    void anUnknownMessageFailsOnlyItsOwnWrite() throws Exception {
        try (ChannelPair pair = ChannelPair.on(transport)) {
            WeftChannel client = pair.client().channel();
            assertThat(client.writeAndFlush("text").await().cause())
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContaining("java.lang.String");
            client.writeAndFlush(wrappedBuffer(randomBytes(10))).sync();
            assertThat(pair.server().await(10)).isEqualTo(randomBytes(10));
        }
    }
}
