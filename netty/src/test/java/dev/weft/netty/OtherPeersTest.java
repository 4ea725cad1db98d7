package dev.weft.netty;

import static dev.weft.netty.Pair.noise;
import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Peers that share a loop with a healthy channel take nothing from it. */
@ExtendWith(NoLeaks.class)
class OtherPeersTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @ParameterizedTest
    @EnumSource
    void taggedAndActiveMessagesAreDiscarded(Lane lane) throws Exception {
        Peer server = new Peer();
        Channel listener =
                lane.server().childHandler(server).bind(Lane.ANY_PORT).sync().channel();
        try (Context context = Context.open(lane.config())) {
            Worker worker = context.newWorker();
            Endpoint stray = worker.connect((InetSocketAddress) listener.localAddress());
            List<Request> sends = new ArrayList<>();
            // Far more than the channel's receive buffer, in whole, fragmented and announced messages.
            for (int length : new int[] {0, 4000, 100_000, 2 << 20}) {
                MemorySegment message = MemorySegment.ofArray(new byte[length]);
                for (int tag = 0; tag < 300; tag++) {
                    sends.add(stray.send(message, tag));
                    sends.add(stray.sendActive(1, MemorySegment.NULL, message));
                }
            }
            stray.stream().send(MemorySegment.ofArray(noise(10)));
            assertThat(worker.await(() -> sends.stream().allMatch(Request::isDone), PATIENCE))
                    .isTrue();
            stray.flush().await(PATIENCE);
            assertThat(server.await(10)).isEqualTo(noise(10));

            WeftChannel child = server.channel();
            Worker loop = server.inLoop(child::settle).worker;
            while (server.inLoop(() -> loop.probe(0, Worker.MASK_ANY, loop.newRequest()))) {
                Thread.sleep(1);
            }
        } finally {
            listener.close().sync();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHealthyChannelWorksBesideStalledOnes(Lane lane) throws Exception {
        byte[] data = noise(2 << 20);
        List<Pair> stalled = new ArrayList<>();
        try (Pair healthy = Pair.on(lane)) {
            for (int count = 0; count < 20; count++) {
                Pair pair = Pair.of(
                        lane.server().childOption(ChannelOption.AUTO_READ, false),
                        lane.client().option(ChannelOption.AUTO_READ, false));
                stalled.add(pair);
                var _ = pair.client().channel().writeAndFlush(wrappedBuffer(data));
                var _ = pair.server().channel().writeAndFlush(wrappedBuffer(data));
            }
            healthy.client().channel().writeAndFlush(wrappedBuffer(data)).sync();
            healthy.server().channel().writeAndFlush(wrappedBuffer(data)).sync();
            assertThat(healthy.server().await(data.length)).isEqualTo(data);
            assertThat(healthy.client().await(data.length)).isEqualTo(data);
            WeftIoHandlerTest.awaitUnbrokenSleep(healthy.server());
            WeftIoHandlerTest.awaitUnbrokenSleep(healthy.client());
        } finally {
            for (Pair pair : stalled) {
                pair.client().channel().config().setSoLinger(0);
                pair.server().channel().config().setSoLinger(0);
                pair.close();
            }
        }
    }
}
