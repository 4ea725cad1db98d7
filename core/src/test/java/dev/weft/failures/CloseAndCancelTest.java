package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.await;
import static dev.weft.failures.ProcessFixture.config;
import static dev.weft.failures.ProcessFixture.count;
import static dev.weft.failures.ProcessFixture.eventually;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.failures.ProcessFixture.report;
import static dev.weft.failures.ProcessFixture.size;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Closing and cancelling, against another process. */
@Tag("extended")
class CloseAndCancelTest {
    private static final int LENGTH = 1000;
    private static final int LARGE = 16 << 20;
    private static final int RACED = 64 * 1024;

    /** A tag bit that the child's receives never match. */
    private static final long UNMATCHED_BIT = 1L << 62;

    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransportWithFlag
    void scenario10_aHaltStraightAfterCloseLosesNoTail_U20(String transport, boolean byListener) {
        for (int run = 0; run < size(1, 5); run++) {
            Worker worker = fixture.worker(transport);
            ChildJvm sender = fixture.start(launch(Child.class, transport));
            if (byListener) {
                ProcessFixture.accept(worker, sender);
            } else {
                sender.tell("connect @" + worker.address());
            }
            sender.tell("send 1000");
            sender.tell("leave");

            for (int number = 0; number < 1000; number++) {
                LockSupport.parkNanos(200_000);
                assertReceives(worker, number);
            }

            // The sender's close may still need an answer.
            eventually(() -> {
                worker.progress();
                assertThat(sender.output()).contains("closed");
            });
            assertThat(sender.awaitExit()).as(sender.output()).isZero();
        }
    }

    @ProcessFixture.OnEachTransportWithFlag
    void scenario11_whatArrivedOutlivesTheEndWhichTellsACloseFromACrash(String transport, boolean orderly) {
        Worker worker = fixture.worker(transport);
        ChildJvm sender = fixture.start(launch(Child.class, transport));
        Endpoint endpoint = ProcessFixture.accept(worker, sender);
        List<Status> ends = new ArrayList<>();
        endpoint.onDisconnect(ends::add);
        sender.tell("send 10");
        sender.tell(orderly ? "leave" : "crash");

        await(worker, () -> !ends.isEmpty());

        assertThat(ends).containsExactly(orderly ? Status.CLOSED_BY_PEER : Status.CONNECTION_RESET);
        for (int number = 0; number < 10; number++) {
            assertReceives(worker, number);
        }
        MemorySegment buffer = Arena.ofAuto().allocate(LENGTH);
        endpoint.stream().receiveFully(buffer).await(PATIENCE);
        assertThat(buffer.mismatch(filled(LENGTH, 11))).isNegative();
        Request end = endpoint.stream().receive(buffer);
        assertThat(end.awaitDone(PATIENCE)).isTrue();
        assertThat(end.status()).isEqualTo(orderly ? Status.END_OF_STREAM : Status.CONNECTION_RESET);
    }

    @ProcessFixture.OnEachTransport
    void scenario12_aSendThatNobodyReceivesAndAStreamReceiveAreCancelled(String transport) {
        Worker worker = fixture.worker(transport);
        ChildJvm peer = fixture.start(launch(Child.class, transport));
        Endpoint endpoint = ProcessFixture.accept(worker, peer);
        List<Status> outcomes = new ArrayList<>();
        List<Request> requests =
                List.of(endpoint.send(filled(LARGE, 12), 12), endpoint.stream().receive(filled(1, 0)));
        requests.forEach(request -> request.onCompletion(done -> outcomes.add(done.status())));
        endpoint.flush().await(PATIENCE);
        eventually(() -> assertThat(count(peer, "unexpectedMessages")).isOne());

        requests.forEach(Request::cancel);
        await(worker, () -> outcomes.size() >= 2);
        new EchoProtocol(worker).exchange(endpoint, 8);

        assertThat(outcomes).containsExactly(Status.CANCELLED, Status.CANCELLED);
        assertThat(count(peer, "unexpectedMessages")).isZero();
    }

    @ProcessFixture.OnEachTransport
    void scenario12_bothEndsAgreeOnWhoWonARaceOfCancelAndMatch(String transport) {
        Worker worker =
                fixture.context(config(transport).with("UCX_RNDV_THRESH", "1k")).newWorker();
        ChildJvm peer = fixture.start(launch(Child.class, transport));
        Endpoint endpoint = ProcessFixture.accept(worker, peer);
        peer.tell("take");
        Random random = new Random(12);
        MemorySegment buffer = filled(RACED, 0);
        List<Status> outcomes = new ArrayList<>();
        Request send = worker.newRequest();
        List<Long> delivered = new ArrayList<>();
        int rounds = size(500, 5_000);

        for (long number = 1; number <= rounds; number++) {
            endpoint.send(
                    buffer.fill((byte) number), 0, RACED, number % 10 == 0 ? number | UNMATCHED_BIT : number, send);
            send.onCompletion(done -> outcomes.add(done.status()));
            send.awaitDone(number % 10 == 1 ? PATIENCE : Duration.ofNanos(random.nextInt(300_000)));
            send.cancel();
            long sent = number;
            await(worker, () -> outcomes.size() >= sent);
            if (send.status().isOk()) {
                delivered.add(number);
            }
        }
        endpoint.sendSync(MemorySegment.NULL, 0).await(PATIENCE);

        assertThat(outcomes).hasSize(rounds).containsOnly(Status.OK, Status.CANCELLED);
        assertThat(peer.expect("take:")).isEqualTo(delivered.toString());
        report(transport + ": " + delivered.size() + " of " + rounds + " cancels came too late");
    }

    private static void assertReceives(Worker worker, int number) {
        MemorySegment buffer = filled(LENGTH, -1);
        Request receive = worker.newRequest();
        worker.receive(buffer, 0, LENGTH, 0, Worker.MASK_ANY, receive);
        assertThat(receive.await(PATIENCE).tag()).isEqualTo(number);
        assertThat(buffer.mismatch(filled(LENGTH, number))).isNegative();
    }

    private static MemorySegment filled(int length, long value) {
        return Arena.ofAuto().allocate(length).fill((byte) value);
    }

    static final class Child extends PeerProcess {
        public static void main(String[] arguments) {
            new Child().run();
        }

        @Override
        Object handleCommand(String[] words) {
            return switch (words[0]) {
                case "send" -> send(Integer.parseInt(words[1]));
                case "leave" -> haltAfter(endpoint.close());
                case "crash" -> haltAfter(endpoint.flush());
                case "take" -> receiveUntilTagZero();
                default -> super.handleCommand(words);
            };
        }

        private Status send(int messages) {
            endpoint.stream().send(filled(LENGTH, 11));
            for (int number = 0; number < messages; number++) {
                endpoint.send(filled(LENGTH, number), number);
            }
            return endpoint.status();
        }

        private static Status haltAfter(Request request) {
            request.awaitDone(PATIENCE);
            IO.println("closed");
            Runtime.getRuntime().halt(request.status().code());
            return request.status();
        }

        /** Receives after random pauses until tag 0, and returns the tags of the messages that were intact. */
        private List<Long> receiveUntilTagZero() {
            Random random = new Random(21);
            List<Long> tags = new ArrayList<>();
            MemorySegment buffer = filled(RACED, 0);
            Request receive = worker.newRequest();
            while (true) {
                worker.await(() -> false, Duration.ofNanos(random.nextInt(600_000)));
                worker.receive(buffer, 0, RACED, 0, UNMATCHED_BIT, receive);
                long tag = receive.await(PATIENCE).tag();
                if (tag == 0) {
                    return tags;
                }
                tags.add(buffer.mismatch(filled(RACED, tag)) < 0 ? tag : -tag);
            }
        }
    }
}
