package dev.weft.security;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TLS replaces its keys in mid-stream, which no message may notice. */
class KeyUpdateTest extends Peers {
    private static final int[] LENGTHS = {8, 1000, 16_384, 70_000, 300_000};

    /** Sends messages both ways at once, and runs a task every few rounds of progress until all have arrived. */
    private void stream(Pair pair, Runnable task) {
        List<Request> operations = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        for (int message = 0; message < 4 * LENGTHS.length; message++) {
            for (Pair path : List.of(pair, pair.reversed())) {
                MemorySegment sent = pattern(LENGTHS[message % LENGTHS.length], operations.size());
                MemorySegment buffer = blank(sent.byteSize());
                operations.add(path.server().receive(buffer, 1));
                operations.add(path.toServer().send(sent, 1));
                checks.add(() -> assertBytes(buffer, sent));
            }
        }
        SplittableRandom random = new SplittableRandom(1);
        until(() -> {
            if (random.nextInt(3) == 0) {
                task.run();
            }
            return operations.stream().allMatch(Request::isDone);
        });
        succeed(operations.toArray(Request[]::new));
        checks.forEach(Runnable::run);
        succeed(pair.toServer().flush(), pair.toClient().flush());
    }

    private static void updateKeys(SSLEngine engine) {
        try {
            if (engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING) {
                engine.beginHandshake();
            }
        } catch (SSLException failure) {
            throw new AssertionError(failure);
        }
        assertThat(engine.getHandshakeStatus()).isEqualTo(SSLEngineResult.HandshakeStatus.NEED_WRAP);
    }

    @ParameterizedTest
    @CsvSource({"0,1,auto", "1,2,auto", "0,2,auto", "0,1,32k", "0,2,32k"})
    void aForcedUpdateLosesNothing(int firstEngine, int endOfEngines, String sendBuffer) {
        Engines engines = new Engines(Identity.SERVER.context());
        Config config = engines.config().with("UCX_TCP_SNDBUF", sendBuffer);
        Pair pair = connect(worker(config), worker(config), Way.LISTENER_TCP);
        List<SSLEngine> chosen = List.copyOf(engines.made).subList(firstEngine, endOfEngines);
        AtomicInteger updates = new AtomicInteger();

        stream(pair, () -> {
            chosen.forEach(KeyUpdateTest::updateKeys);
            updates.incrementAndGet();
        });

        assertThat(updates).hasPositiveValue();
        succeed(pair.toServer().close());
    }

    @Test
    void anUpdateIsAnsweredWhileOutputIsBlocked() throws IOException {
        Engines engines = new Engines(Identity.SERVER.context());
        Config config = engines.config().with("UCX_TCP_SNDBUF", "64k");
        Worker client = worker(config);
        Worker server = worker(config);
        Relay relay = relayTo(listen(server));
        Pair pair = complete(client, client.connect(relay.address()), server, Way.LISTENER_TCP);
        MemorySegment sent = pattern(16 << 20, 1);
        MemorySegment buffer = blank(sent.byteSize());
        Request receive = server.receive(buffer, 1);
        Request send = pair.toServer().send(sent, 1);
        until(() -> relay.toServer.records > 20);

        relay.toServer.blocked = true;
        for (int round = 0; round < 50; round++) {
            engines.made.forEach(KeyUpdateTest::updateKeys);
            succeed(pair.toClient().send(word(round), 2), client.receive(blank(8), 2));
        }
        assertThat(send.isDone()).isFalse();
        relay.toServer.blocked = false;

        succeed(send, receive);
        assertBytes(buffer, sent);
    }

    @Test
    void theUpdatesThatTheJdkStartsByItselfLoseNothing() {
        try (ChildJvm child =
                ChildJvm.of(WithLowKeyLimit.class).option("-Xmx256m").start()) {
            assertThat(child.awaitExit()).as(child::output).isZero();
        }
    }

    /** The JDK reads its limit once, so this needs a process of its own. */
    static final class WithLowKeyLimit {
        public static void main(String[] arguments) throws IOException {
            java.security.Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^15");
            KeyUpdateTest test = new KeyUpdateTest();
            Worker client = test.worker(SECURED);
            Worker server = test.worker(SECURED);
            Relay relay = test.relayTo(test.listen(server));
            Pair pair = test.complete(client, client.connect(relay.address()), server, Way.LISTENER_TCP);
            AtomicInteger updates = new AtomicInteger();
            relay.toServer.editor = (direction, record) -> {
                // The message has 5 bytes. The JDK adds its type, 16 bytes of padding and the tag.
                updates.addAndGet(record.length == Relay.HEADER + 5 + 1 + 16 + 16 ? 1 : 0);
                direction.pass(record);
            };
            test.stream(pair, () -> {});
            assertThat(updates).hasValueGreaterThan(20);
        }
    }
}
