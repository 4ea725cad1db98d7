package dev.weft.netty;

import static dev.weft.netty.ChannelPair.randomBytes;
import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Context;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.local.LocalChannel;
import io.netty.util.concurrent.Future;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The event loop: its sleep, its end, and what it serves. */
@ExtendWith(LeakCheck.class)
class WeftIoHandlerTest {
    @ParameterizedTest
    @EnumSource
    void anIdleLoopSleepsEvenAfterAnInterruptAndWakesForData(TestTransport transport) throws Exception {
        try (ChannelPair pair = ChannelPair.on(transport)) {
            pair.server()
                    .channel()
                    .eventLoop()
                    .execute(() -> Thread.currentThread().interrupt());
            awaitIdle(pair.server());
            pair.client()
                    .channel()
                    .writeAndFlush(wrappedBuffer(randomBytes(10)))
                    .sync();
            assertThat(pair.server().await(10)).isEqualTo(randomBytes(10));
        }
    }

    /**
     * Waits until the loop's thread has not run for 200 ms, as shown by the kernel's counts of its context switches.
     */
    static void awaitIdle(RecordingHandler peer) throws Exception {
        Path thread = peer.inLoop(() -> Path.of("/proc/thread-self").toRealPath());
        String before;
        do {
            before = activity(thread);
            Thread.sleep(200);
        } while (!before.equals(activity(thread)) || !before.contains("(sleeping)"));
    }

    private static String activity(Path thread) throws Exception {
        return Files.readAllLines(thread.resolve("status")).stream()
                .filter(line -> line.startsWith("State") || line.contains("ctxt_switches"))
                .toList()
                .toString();
    }

    @ParameterizedTest
    @EnumSource
    void aGroupThatShutsDownDeliversWhatItsChannelsHaveWritten(TestTransport transport) throws Exception {
        byte[] data = randomBytes(200_000);
        EventLoopGroup group = transport.newGroup();
        ChannelPair pair = ChannelPair.of(
                transport.server().childOption(ChannelOption.AUTO_READ, false).childOption(ChannelOption.SO_RCVBUF, 1),
                new Bootstrap().group(group).channel(WeftChannel.class));
        WeftChannel client = pair.client().channel();
        ChannelFuture write = pair.client().inLoop(() -> client.writeAndFlush(wrappedBuffer(data)));
        Future<?> termination = group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        pair.client().channel().closeFuture().await();
        assertThat(termination.await(200, TimeUnit.MILLISECONDS)).isFalse();

        pair.server().channel().config().setAutoRead(true);
        termination.sync();
        assertThat(write.isSuccess()).isTrue();
        assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE)).containsExactly(RecordingHandler.INACTIVE);
        assertThat(pair.server().await(0)).isEqualTo(data);
    }

    @Test
    void oneLoopCanServeBothEndsAndLeavesTheCallersContextOpen() throws Exception {
        byte[] data = randomBytes(3 << 20);
        try (Context context = Context.open()) {
            EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, WeftIoHandler.newFactory(context));
            try (ChannelPair pair = ChannelPair.of(
                    new ServerBootstrap().group(group).channel(WeftServerChannel.class),
                    new Bootstrap().group(group).channel(WeftChannel.class))) {
                pair.client().channel().writeAndFlush(wrappedBuffer(data)).sync();
                assertThat(pair.server().await(data.length)).isEqualTo(data);
            } finally {
                group.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
            }
            context.newWorker().close();
        }
    }

    @Test
    void aConnectedChannelCanRegisterAgainOnlyWithItsOwnLoop() throws Exception {
        TestTransport transport = TestTransport.MAILBOX;
        try (ChannelPair pair = ChannelPair.on(transport)) {
            WeftChannel client = pair.client().channel();
            client.deregister().sync();
            pair.server()
                    .channel()
                    .writeAndFlush(wrappedBuffer(randomBytes(10)))
                    .sync();
            assertThat(transport.children.register(client).await().cause())
                    .hasMessageContaining("incompatible event loop");
            transport.clients.register(client).sync();
            assertThat(pair.client().await(10)).isEqualTo(randomBytes(10));
        }
    }

    @Test
    void aNettyThatIsTooOldIsRefusedByName() {
        interface OldContext {}
        assertThatIllegalStateException()
                .isThrownBy(() -> NettyVersion.check(OldContext.class))
                .withMessageContaining("needs Netty 4.2.5 or later");
    }

    @Test
    void otherKindsOfChannelAreRefused() throws Exception {
        LocalChannel channel = new LocalChannel();
        try {
            assertThat(TestTransport.TCP.clients.register(channel).await().cause())
                    .hasMessageContaining("serves Weft's channels and NIO's");
        } finally {
            channel.unsafe().closeForcibly();
        }
    }

    @Test
    @SuppressWarnings("deprecation")
    void anErrorWhileReadingClosesThatChannelAlone() throws Exception {
        TestTransport transport = TestTransport.MAILBOX;
        OutOfMemoryError error = new OutOfMemoryError("no buffer");
        var failing = new FixedRecvByteBufAllocator(1) {
            @Override
            public Handle newHandle() {
                return new DelegatingHandle(super.newHandle()) {
                    @Override
                    public ByteBuf allocate(ByteBufAllocator allocator) {
                        throw error;
                    }
                };
            }
        };
        try (ChannelPair healthy = ChannelPair.on(transport);
                ChannelPair broken = ChannelPair.of(
                        transport.server().childOption(ChannelOption.RECVBUF_ALLOCATOR, failing), transport.client())) {
            broken.client()
                    .channel()
                    .writeAndFlush(wrappedBuffer(randomBytes(10)))
                    .sync();
            assertThat(broken.server().awaitEvent(RecordingHandler.INACTIVE))
                    .containsExactly(error, RecordingHandler.INACTIVE);
            healthy.client()
                    .channel()
                    .writeAndFlush(wrappedBuffer(randomBytes(10)))
                    .sync();
            assertThat(healthy.server().await(10)).isEqualTo(randomBytes(10));
        }
    }
}
