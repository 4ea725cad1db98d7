package dev.weft.netty;

import static dev.weft.netty.ChannelPair.randomBytes;
import static io.netty.buffer.Unpooled.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ChildJvm;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A write that has succeeded arrives, however its process ends and whatever the reader is doing then. */
@ExtendWith(LeakCheck.class)
class WriterProcessExitTest {
    private static final int PIECE = 16 * 1024;
    private static final int TOTAL = 32 << 20;

    /** Enough for the reader's credit to outgrow its kernel's buffer. */
    private static final int WARM_UP = 8 << 20;

    @ParameterizedTest
    @CsvSource({
        "MAILBOX, blocked, kill",
        "TCP, blocked, kill",
        "MAILBOX, paused, halt",
        "TCP, paused, exit",
    })
    void everyWriteThatSucceededArrives(TestTransport transport, String reader, String ending) throws Exception {
        RecordingHandler server = new RecordingHandler();
        Channel listener = transport
                .server()
                .childOption(ChannelOption.SO_RCVBUF, WARM_UP)
                .childHandler(server)
                .bind(TestTransport.ANY_PORT)
                .sync()
                .channel();
        String port = String.valueOf(((InetSocketAddress) listener.localAddress()).getPort());
        CountDownLatch release = new CountDownLatch(1);
        int succeeded;
        try (ChildJvm writer = ChildJvm.of(WriterProcessExitTest.class, transport.name(), port, ending)
                .option("-Xmx256m")
                .start()) {
            writer.expect("ready");
            server.await(WARM_UP);
            if (reader.equals("blocked")) {
                release = server.blockLoop();
            } else {
                server.channel().config().setAutoRead(false);
            }
            writer.tell("go");
            succeeded = Integer.parseInt(writer.expect("succeeded"));
            if (!ending.equals("kill")) {
                assertThat(writer.awaitExit()).isZero();
            }
        } finally {
            release.countDown();
            listener.close().sync();
        }
        server.channel().config().setAutoRead(true);
        server.awaitEvent(RecordingHandler.INACTIVE);
        byte[] received = server.await(0);
        assertThat(succeeded).isBetween(WARM_UP, TOTAL - PIECE);
        assertThat(received.length).isGreaterThanOrEqualTo(succeeded);
        assertThat(Arrays.mismatch(received, randomBytes(TOTAL))).isEqualTo(received.length);
    }

    /** Writes until a write stalls, says how far it got, and ends without a close. */
    public static void main(String[] arguments) throws InterruptedException {
        byte[] data = randomBytes(TOTAL);
        Channel channel = TestTransport.valueOf(arguments[0])
                .client()
                .handler(new ChannelInboundHandlerAdapter())
                .connect(TestTransport.ANY_PORT.getAddress(), Integer.parseInt(arguments[1]))
                .sync()
                .channel();
        channel.writeAndFlush(wrappedBuffer(data, 0, WARM_UP)).sync();
        IO.println("ready");
        IO.readln();
        int succeeded = WARM_UP;
        for (; succeeded < TOTAL; succeeded += PIECE) {
            var write = channel.writeAndFlush(wrappedBuffer(data, succeeded, PIECE));
            if (!write.await(300, TimeUnit.MILLISECONDS) || !write.isSuccess()) {
                break;
            }
        }
        IO.println("succeeded " + succeeded);
        switch (arguments[2]) {
            case "exit" -> System.exit(0);
            case "halt" -> Runtime.getRuntime().halt(0);
            default -> IO.readln();
        }
    }
}
