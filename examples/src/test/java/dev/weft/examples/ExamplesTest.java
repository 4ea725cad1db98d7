package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveMessage;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"all, mailbox", "tcp, tcp"})
    void helloGreetsItsClient(String transport, String lane) throws Exception {
        try (Program server = new Program(transport, Hello.class, "server", 0);
                Program client = new Program(transport, Hello.class, "client", server.awaitPort(), "world")) {
            assertThat(client.awaitSuccess())
                    .containsExactly("Connected over [" + (Program.PORTABLE ? "tcp" : lane) + "]", "Hello, world");
            server.awaitSuccess();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "tcp"})
    void eachRequestGetsItsOwnReply(String transport) throws Exception {
        String[] texts = {"warp", "x".repeat(120_000), "", "weft"};
        try (Program server = new Program(transport, RequestReply.class, "server", 0);
                Program client = new Program(transport, RequestReply.class, "client", server.awaitPort(), texts)) {
            assertThat(client.awaitSuccess()).containsExactly("WARP", "X".repeat(120_000), "", "WEFT");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "tcp"})
    void priceFeed(String transport) throws Exception {
        try (Program server = new Program(transport, PriceFeed.class, "server", 0);
                Program client = new Program(transport, PriceFeed.class, "client", server.awaitPort())) {
            assertThat(client.awaitSuccess()).containsExactly("0: 999996", "1: 999997", "2: 999998", "3: 999999");
            server.awaitSuccess();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "tcp"})
    void aClientThatNeverTakesItsRepliesIsDisconnected(String transport) throws Exception {
        try (Program server = new Program(transport, RequestReply.class, "server", 0);
                Context context = Context.open()) {
            Worker worker = context.newWorker();
            worker.onOtherActiveMessages(ActiveMessage::keep);
            Endpoint endpoint = worker.connect(addressOf(server));
            MemorySegment text = MemorySegment.ofArray(new byte[1 << 20]);
            for (int requestId = 0; requestId < 100; requestId++) {
                endpoint.sendActive(1, MemorySegment.ofArray(new int[] {requestId}), text);
            }

            assertThat(worker.await(() -> endpoint.status().equals(Status.CONNECTION_RESET), Duration.ofMinutes(1)))
                    .isTrue();
        }
    }

    /** A synchronous send ends only when its message has been taken. */
    @Test
    void serversThatRunForEverDiscardTaggedMessages() throws Exception {
        try (Program requestReply = new Program("all", RequestReply.class, "server", 0);
                Program table = new Program("all", KeyValue.class, "server", 0, "k=v");
                Context context = Context.open()) {
            Worker worker = context.newWorker();
            for (Program server : List.of(requestReply, table)) {
                worker.connect(addressOf(server))
                        .sendSync(MemorySegment.ofArray(new byte[10]), 7)
                        .await(Duration.ofMinutes(1));
            }
        }
    }

    private static InetSocketAddress addressOf(Program server) throws Exception {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), server.awaitPort());
    }

    @ParameterizedTest
    @CsvSource({"all, 5000001", "tcp, 5000001", "all, 0"})
    void aFileArrivesWhole(String transport, int length) throws Exception {
        byte[] contents = new byte[length];
        new Random(1).nextBytes(contents);
        String checksum =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(contents));
        String original = Files.write(directory.resolve("original"), contents).toString();
        Path copy = directory.resolve("the copy");

        try (Program receiver = new Program(transport, FileTransfer.class, "receive", 0, copy.toString());
                Program sender = new Program(transport, FileTransfer.class, "send", receiver.awaitPort(), original)) {
            assertThat(sender.awaitSuccess()).containsExactly(checksum + "  " + original);
            assertThat(receiver.awaitSuccess()).endsWith(checksum + "  " + copy);
            assertThat(sender.errors()).endsWith(length == 0 ? "" : "###] 100%\n");
        }
        assertThat(copy).hasBinaryContent(contents);
    }

    @Test
    void aFileWithTheWrongChecksumIsNotKept() throws Exception {
        byte[] damaged = ByteBuffer.allocate(Long.BYTES + 100 + 32).putLong(100).array();
        try (Program receiver = new Program("all", FileTransfer.class, "receive", 0, directory + "/copy");
                Context context = Context.open()) {
            Endpoint endpoint = context.newWorker().connect(addressOf(receiver));
            endpoint.stream().send(MemorySegment.ofArray(damaged));
            var answer = endpoint.stream().receive(MemorySegment.ofArray(new byte[1]));

            assertThat(answer.awaitDone(Duration.ofMinutes(1))).isTrue();
            assertThat(answer.status().isOk()).isFalse();
            assertThat(receiver.awaitFailure()).contains("the checksum differs");
        }
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "tcp"})
    void lookUpsFindCollidingKeysAndMissAbsentOnes(String transport) throws Exception {
        // "Aa", "BB" and "C#" have one hash code.
        try (Program server = new Program(transport, KeyValue.class, "server", 0, "Aa=1", "BB=2", "k=old", "k=a=b");
                Program client =
                        new Program(transport, KeyValue.class, "client", server.awaitPort(), "BB", "Aa", "C#", "k")) {
            assertThat(client.awaitSuccess()).containsExactly("BB=2", "Aa=1", "C# is absent", "k=a=b");
        }
    }
}
