package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.ask;
import static dev.weft.failures.ProcessFixture.count;
import static dev.weft.failures.ProcessFixture.eventually;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.failures.ProcessFixture.report;
import static dev.weft.failures.ProcessFixture.size;
import static dev.weft.failures.ResourceUsage.MIB;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Memory under sustained traffic and under floods, as the collector and the kernel count it. */
@Tag("extended")
class MemoryGrowthTest {
    private static final long BUDGET = 256 * MIB;

    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransport
    void scenario3_pingPongsLeaveMemoryFlat(String transport) {
        ChildJvm child = fixture.start(
                ResourceUsage.withHeap(64, launch(TrafficPeer.class, transport)).option("-XX:TieredStopAtLevel=4"));
        int batch = transport.equals("tcp") ? 50_000 : 1_000_000;
        int batches = size(1, transport.equals("tcp") ? 20 : 50);
        ask(child, "rally " + batch);
        ResourceUsage before = ResourceUsage.of(child);

        for (int done = 0; done < batches; done++) {
            ask(child, "rally " + batch);
        }

        eventually(() -> {
            ResourceUsage growth = ResourceUsage.of(child).minus(before);
            assertThat(growth.heap()).as("heap").isLessThan(256 * 1024);
            assertThat(growth.resident())
                    .as("resident, with what the compiler keeps")
                    .isLessThan(32 * MIB);
            report(transport + ", " + batches * batch + " ping-pongs: grew by " + growth);
        });
    }

    @ProcessFixture.OnEachTransportWithFlag
    void scenario14_aFloodIsHeldBackReportedOnceAndGivenBack_M1(String transport, boolean tiny) {
        int length = tiny ? 8 : 4096;
        int messages = tiny ? size(1_100_000, 10_000_000) : size(100_000, 400_000);
        ChildJvm receiver = fixture.start(ResourceUsage.withHeap(400, launch(TrafficPeer.class, transport))
                .setting("WEFT_RECEIVE_BUDGET", Long.toString(BUDGET)));
        ChildJvm sender = fixture.start(launch(TrafficPeer.class, transport).option("-Xmx512m"));
        ask(sender, "connect " + ask(receiver, "listen"));
        ResourceUsage before = ResourceUsage.of(receiver);

        sender.tell("flood " + messages + " " + length);
        eventually(() -> assertThat(receiver.output()).contains("WEFT_RECEIVE_BUDGET"));
        eventually(() -> {
            long waiting = count(receiver, "unexpectedMessages");
            LockSupport.parkNanos(200_000_000);
            assertThat(count(receiver, "unexpectedMessages")).isEqualTo(waiting);
        });
        long waiting = count(receiver, "unexpectedMessages");
        ResourceUsage peak = ResourceUsage.of(receiver).minus(before);
        assertThat(sender.output()).as("the sender is held back").doesNotContain("flood:");
        assertThat(count(receiver, "heldBytes")).isBetween(BUDGET / 3, BUDGET * 3 / 8);
        assertThat(peak.heap() + peak.resident()).as("%s", peak).isLessThan(BUDGET / 2);

        ask(receiver, "drain " + messages + " " + length);
        sender.expect("flood:");

        assertThat(count(receiver, "heldBytes")).isZero();
        assertThat(receiver.output()).containsOnlyOnce("WEFT_RECEIVE_BUDGET");
        eventually(() -> {
            ResourceUsage left = ResourceUsage.of(receiver).minus(before);
            assertThat(left.heap() + left.resident()).as("%s", left).isLessThan(BUDGET / 6);
            report("%s, %d messages of %d bytes: %d waited in %s; afterwards %s"
                    .formatted(transport, messages, length, waiting, peak, left));
        });
    }

    static final class TrafficPeer extends PeerProcess {
        /** Far more unfinished sends than the receiver has room for. */
        private static final int WINDOW = 300_000;

        public static void main(String[] arguments) {
            new TrafficPeer().run();
        }

        @Override
        Object handleCommand(String[] words) {
            return switch (words[0]) {
                case "rally" -> pingPong(Integer.parseInt(words[1]));
                case "flood" -> flood(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
                case "drain" -> drain(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
                default -> super.handleCommand(words);
            };
        }

        private Worker partner;
        private Endpoint back;

        /** One thread drives both workers. It uses the short forms, which allocate a request for each operation. */
        private int pingPong(int rounds) {
            if (partner == null) {
                partner = context.newWorker();
                endpoint = worker.connect(partner.address());
                back = partner.connect(worker.address());
            }
            MemorySegment out = Arena.ofAuto().allocate(Long.BYTES);
            MemorySegment in = Arena.ofAuto().allocate(Long.BYTES);
            for (long round = 1; round <= rounds; round++) {
                out.set(ValueLayout.JAVA_LONG, 0, round);
                transfer(endpoint.send(out, 3), partner.receive(in, 3));
                out.fill((byte) 0);
                transfer(back.send(in, 3), worker.receive(out, 3));
                if (out.get(ValueLayout.JAVA_LONG, 0) != round) {
                    throw new AssertionError("round " + round + " came back wrong");
                }
            }
            return rounds;
        }

        private void transfer(Request send, Request receive) {
            while (!send.isDone() || !receive.isDone()) {
                worker.progress();
                partner.progress();
            }
        }

        private int flood(int messages, int length) {
            MemorySegment pattern = pattern(length);
            Request[] window = new Request[WINDOW];
            Arrays.setAll(window, _ -> worker.newRequest());
            for (int number = 0; number < messages; number++) {
                Request request = window[number % WINDOW].await(PATIENCE);
                endpoint.send(pattern, number % 251, length, number, request);
            }
            for (Request request : window) {
                request.await(PATIENCE);
            }
            return messages;
        }

        private int drain(int messages, int length) {
            MemorySegment pattern = pattern(length);
            MemorySegment inbox = Arena.ofAuto().allocate(256L * length);
            Request[] window = new Request[256];
            Arrays.setAll(window, _ -> worker.newRequest());
            for (int number = -window.length; number < messages; number++) {
                int slot = Math.floorMod(number, window.length);
                Request request = window[slot].await(PATIENCE);
                long start = (long) slot * length;
                if (number >= 0
                        && (request.tag() != number
                                || MemorySegment.mismatch(
                                                inbox,
                                                start,
                                                start + request.length(),
                                                pattern,
                                                number % 251,
                                                number % 251 + length)
                                        >= 0)) {
                    throw new AssertionError("message " + request.tag() + " is wrong, or came in place of " + number);
                }
                if (number + window.length < messages) {
                    worker.receive(inbox, start, length, 0, Worker.MASK_ANY, request);
                }
            }
            return messages;
        }

        private static MemorySegment pattern(int length) {
            byte[] bytes = new byte[length + 251];
            new Random(14).nextBytes(bytes);
            return Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, bytes);
        }
    }
}
