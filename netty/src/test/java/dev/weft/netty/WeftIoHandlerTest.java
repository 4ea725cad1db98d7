package dev.weft.netty;

import static dev.weft.netty.Pair.noise;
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
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.Future;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The event loop: its sleep, its end, and what it serves. */
@ExtendWith(NoLeaks.class)
class WeftIoHandlerTest {
    @ParameterizedTest
    @EnumSource
    void anIdleLoopSleepsEvenAfterAnInterruptAndWakesForData(Lane lane) throws Exception {
        try (Pair pair = Pair.on(lane)) {
            pair.server()
                    .channel()
                    .eventLoop()
                    .execute(() -> Thread.currentThread().interrupt());
            awaitUnbrokenSleep(pair.server());
            pair.client().channel().writeAndFlush(wrappedBuffer(noise(10))).sync();
            assertThat(pair.server().await(10)).isEqualTo(noise(10));
        }
    }

    /** The kernel's counts of a thread's time and switches stand still only if it does not run at all. */
    static void awaitUnbrokenSleep(Peer peer) throws Exception {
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
    void aGroupThatShutsDownDeliversWhatItsChannelsHaveWritten(Lane lane) throws Exception {
        byte[] data = noise(200_000);
        EventLoopGroup group = lane.newGroup();
        Pair pair = Pair.of(
                lane.server().childOption(ChannelOption.AUTO_READ, false).childOption(ChannelOption.SO_RCVBUF, 1),
                new Bootstrap().group(group).channel(WeftChannel.class));
        WeftChannel client = pair.client().channel();
        ChannelFuture write = pair.client().inLoop(() -> client.writeAndFlush(wrappedBuffer(data)));
        Future<?> termination = group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        pair.client().channel().closeFuture().await();
        assertThat(termination.await(200, TimeUnit.MILLISECONDS)).isFalse();

        pair.server().channel().config().setAutoRead(true);
        termination.sync();
        assertThat(write.isSuccess()).isTrue();
        assertThat(pair.server().awaitEvent(Peer.INACTIVE)).containsExactly(Peer.INACTIVE);
        assertThat(pair.server().await(0)).isEqualTo(data);
    }

    @Test
    void oneLoopCanServeBothEndsAndLeavesTheCallersContextOpen() throws Exception {
        byte[] data = noise(3 << 20);
        try (Context context = Context.open()) {
            EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, WeftIoHandler.newFactory(context));
            try (Pair pair = Pair.of(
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
        Lane lane = Lane.MAILBOX;
        try (Pair pair = Pair.on(lane)) {
            WeftChannel client = pair.client().channel();
            client.deregister().sync();
            pair.server().channel().writeAndFlush(wrappedBuffer(noise(10))).sync();
            assertThat(lane.children.register(client).await().cause()).hasMessageContaining("incompatible event loop");
            lane.clients.register(client).sync();
            assertThat(pair.client().await(10)).isEqualTo(noise(10));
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
        NioSocketChannel channel = new NioSocketChannel();
        try {
            assertThat(Lane.TCP.clients.register(channel).cause()).hasMessageContaining("incompatible event loop");
        } finally {
            channel.unsafe().closeForcibly();
        }
    }

    @Test
    @SuppressWarnings("deprecation")
    void anErrorWhileReadingClosesThatChannelAlone() throws Exception {
        Lane lane = Lane.MAILBOX;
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
        try (Pair healthy = Pair.on(lane);
                Pair broken =
                        Pair.of(lane.server().childOption(ChannelOption.RECVBUF_ALLOCATOR, failing), lane.client())) {
            broken.client().channel().writeAndFlush(wrappedBuffer(noise(10))).sync();
            assertThat(broken.server().awaitEvent(Peer.INACTIVE)).containsExactly(error, Peer.INACTIVE);
            healthy.client().channel().writeAndFlush(wrappedBuffer(noise(10))).sync();
            assertThat(healthy.server().await(10)).isEqualTo(noise(10));
        }
    }
}
