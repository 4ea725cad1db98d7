package dev.weft.netty;

import static dev.weft.netty.ChannelPair.randomBytes;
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

/** Misbehaving and stalled peers do not disturb a healthy channel on the same event loop. */
@ExtendWith(LeakCheck.class)
class ChannelIsolationTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    @ParameterizedTest
    @EnumSource
    void taggedAndActiveMessagesAreDiscarded(TestTransport transport) throws Exception {
        RecordingHandler server = new RecordingHandler();
        Channel listener = transport
                .server()
                .childHandler(server)
                .bind(TestTransport.ANY_PORT)
                .sync()
                .channel();
        try (Context context = Context.open(transport.config())) {
            Worker worker = context.newWorker();
            Endpoint foreignPeer = worker.connect((InetSocketAddress) listener.localAddress());
            List<Request> sends = new ArrayList<>();
            // Far more than the channel's receive buffer, in single-frame, fragmented and rendezvous messages.
            for (int length : new int[] {0, 4000, 100_000, 2 << 20}) {
                MemorySegment message = MemorySegment.ofArray(new byte[length]);
                for (int tag = 0; tag < 300; tag++) {
                    sends.add(foreignPeer.send(message, tag));
                    sends.add(foreignPeer.sendActive(1, MemorySegment.NULL, message));
                }
            }
            foreignPeer.stream().send(MemorySegment.ofArray(randomBytes(10)));
            assertThat(worker.await(() -> sends.stream().allMatch(Request::isDone), TIMEOUT))
                    .isTrue();
            foreignPeer.flush().await(TIMEOUT);
            assertThat(server.await(10)).isEqualTo(randomBytes(10));

            WeftChannel child = server.channel();
            Worker loop = server.inLoop(child::pinToEventLoop).worker;
            while (server.inLoop(() -> loop.probe(0, Worker.MASK_ANY, loop.newRequest()))) {
                Thread.sleep(1);
            }
        } finally {
            listener.close().sync();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHealthyChannelWorksBesideStalledOnes(TestTransport transport) throws Exception {
        byte[] data = randomBytes(2 << 20);
        List<ChannelPair> stalled = new ArrayList<>();
        try (ChannelPair healthy = ChannelPair.on(transport)) {
            for (int count = 0; count < 20; count++) {
                ChannelPair pair = ChannelPair.of(
                        transport.server().childOption(ChannelOption.AUTO_READ, false),
                        transport.client().option(ChannelOption.AUTO_READ, false));
                stalled.add(pair);
                var _ = pair.client().channel().writeAndFlush(wrappedBuffer(data));
                var _ = pair.server().channel().writeAndFlush(wrappedBuffer(data));
            }
            healthy.client().channel().writeAndFlush(wrappedBuffer(data)).sync();
            healthy.server().channel().writeAndFlush(wrappedBuffer(data)).sync();
            assertThat(healthy.server().await(data.length)).isEqualTo(data);
            assertThat(healthy.client().await(data.length)).isEqualTo(data);
            WeftIoHandlerTest.awaitIdle(healthy.server());
            WeftIoHandlerTest.awaitIdle(healthy.client());
        } finally {
            for (ChannelPair pair : stalled) {
                pair.client().channel().config().setSoLinger(0);
                pair.server().channel().config().setSoLinger(0);
                pair.close();
            }
        }
    }
}
