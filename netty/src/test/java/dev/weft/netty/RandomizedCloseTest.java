package dev.weft.netty;

import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import java.util.Random;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Ends connections in every state that their buffers can be in. */
@ExtendWith(LeakCheck.class)
class RandomizedCloseTest {
    @ParameterizedTest
    @EnumSource
    void everyWrittenByteArrivesOnceBeforeTheEnd(TestTransport transport) throws Exception {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            byte[] data = ChannelPair.randomBytes(1 + random.nextInt(1 << (10 + random.nextInt(11))));
            var server = transport
                    .server()
                    .childOption(ChannelOption.SO_RCVBUF, 1 << (14 + random.nextInt(7)))
                    .childOption(
                            ChannelOption.RECVBUF_ALLOCATOR,
                            new FixedRecvByteBufAllocator(500 + random.nextInt(99_000)));
            var client = transport.client().option(ChannelOption.SO_SNDBUF, 1 + random.nextInt(400_000));
            try (ChannelPair pair = ChannelPair.of(server, client)) {
                WeftChannel channel = pair.client().channel();
                ChannelFutureListener end = random.nextBoolean()
                        ? ChannelFutureListener.CLOSE
                        : _ -> channel.shutdownOutput().sync();
                pair.client().inLoop(() -> writeInPieces(channel, data, random).addListener(end));
                assertThat(pair.server().awaitEvent(RecordingHandler.INACTIVE))
                        .as("seed %d", seed)
                        .containsExactly(RecordingHandler.INACTIVE);
                assertThat(pair.server().await(0)).as("seed %d", seed).isEqualTo(data);
            }
        }
    }

    private static ChannelFuture writeInPieces(WeftChannel channel, byte[] data, Random random) {
        ChannelFuture last = null;
        for (int start = 0, length; start < data.length; start += length) {
            length = Math.min(data.length - start, 1 + random.nextInt(1 << random.nextInt(18)));
            last = channel.write(wrappedBuffer(data, start, length));
            if (random.nextBoolean()) {
                channel.flush();
            }
        }
        channel.flush();
        return last;
    }
}
