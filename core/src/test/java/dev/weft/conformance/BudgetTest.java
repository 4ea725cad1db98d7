package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveOptions;
import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

class BudgetTest extends ConnectedRig {
    private static final String SMALL_BUDGET = "WEFT_RECEIVE_BUDGET=1m";
    private static final long BUDGET = 1 << 20;

    @Conformance(settings = SMALL_BUDGET)
    void aFloodStaysWithinTheBudgetAndLosesNothing_M1() {
        assertThat(count(receiver, "budgetBytes")).isLessThanOrEqualTo(BUDGET);
        for (int length : List.of(8, 3000, MEDIUM)) {
            int total = (int) (3 * BUDGET / Math.max(length, 200));
            List<Request> sends = flood(out, total, length);
            // On a slow device, a few idle progress calls do not show that the flood has arrived.
            until(() -> log.messages().stream().anyMatch(message -> message.contains("WEFT_RECEIVE_BUDGET")));
            assertSettlesWithin(BUDGET);
            assertThat(sends.getLast().isDone()).isFalse();
            receiveFlood(receiver, total, length);
            succeed(sends);
        }
        assertThat(count(out, "creditStalls")).isPositive();
        assertThat(log.messages())
                .filteredOn(message -> message.contains("WEFT_RECEIVE_BUDGET"))
                .hasSize(1);
    }

    @Conformance(settings = SMALL_BUDGET)
    void aReceiveFindsItsMessageBehindAFlood() {
        List<Request> sends = flood(out, 60, MEDIUM);
        assertCarries(out, receiver);
        assertSettlesWithin(BUDGET);
        assertThat(count(out, "sentRendezvous")).isPositive();
        receiveFlood(receiver, 60, MEDIUM);
        succeed(sends);
    }

    @Conformance(settings = SMALL_BUDGET, apart = true)
    void twoPeersThatFloodEachOtherStillServeEachOther() {
        Region region = servedRegion(8);
        List<Request> outbound = flood(out, 40, MEDIUM);
        List<Request> inbound = flood(back, 40, MEDIUM);
        assertSettlesWithin(BUDGET);
        succeed(reach(region).fetch(Atomic.ADD_64, 0, 1), out.flush(), back.flush());
        receiveFlood(sender, 40, MEDIUM);
        receiveFlood(receiver, 40, MEDIUM);
        succeed(outbound);
        succeed(inbound);
    }

    @Conformance(settings = SMALL_BUDGET)
    void manySendersShareOneBudget() {
        MemorySegment message = pattern(20_000, 1);
        List<Request> sends = new ArrayList<>();
        for (int index = 0; index < 8; index++) {
            Endpoint endpoint = connect(sender, receiver).client();
            for (int repeat = 0; repeat < 25; repeat++) {
                sends.add(endpoint.send(message, TAG));
            }
        }
        assertSettlesWithin(BUDGET);
        MemorySegment buffer = blank(message.byteSize());
        sends.forEach(_ -> succeed(receiver.receive(buffer, TAG)));
        succeed(sends);
    }

    @Conformance(settings = {SMALL_BUDGET, NEVER_RENDEZVOUS})
    void aMessageLargerThanTheBudgetStillArrives() {
        MemorySegment message = pattern(2 * BUDGET, 1);
        MemorySegment buffer = blank(2 * BUDGET);
        List<Request> fetches = new ArrayList<>();
        receiver.onActiveMessage(1, arrived -> fetches.add(arrived.receive(buffer)));
        Request send = out.send(message, TAG);
        assertSettlesWithin(BUDGET);
        succeed(receiver.receive(buffer, TAG), send);
        assertBytes(buffer, message);

        buffer.fill(Payloads.BLANK);
        out.sendActive(1, MemorySegment.NULL, message, 0, 2 * BUDGET, ActiveOptions.NO_REPLY.withEager(), send);
        until(() -> !fetches.isEmpty());
        succeed(fetches.getFirst(), send);
        assertBytes(buffer, message);
    }

    @Conformance(settings = SMALL_BUDGET)
    void anUnreadStreamHoldsItsSenderBack() {
        assertStreamHeldBack(out, back, BUDGET);
    }

    @Conformance
    void aReceiveLimitHoldsBackOneEndpointOnly() {
        Pair limited = connect(sender, receiver, EndpointOptions.DEFAULT.withReceiveLimit(64 * 1024));
        assertStreamHeldBack(limited.client(), limited.server(), 2 * 64 * 1024);
        succeed(out.stream().send(pattern(BUDGET, 1)));
    }

    private void assertStreamHeldBack(Endpoint from, Endpoint to, long limit) {
        MemorySegment bytes = pattern(3 * limit, 1);
        Request send = from.stream().send(bytes);
        until(() -> to.stream().available() > 0);
        assertSettlesWithin(limit);
        assertThat(send.isDone()).isFalse();
        assertThat(from.pendingBytes()).isGreaterThanOrEqualTo(limit);

        MemorySegment buffer = blank(bytes.byteSize());
        succeed(to.stream().receiveFully(buffer), send);
        assertBytes(buffer, bytes);
    }

    /** With no receives, the buffered bytes only grow, so it is enough to check them at the end. */
    private void assertSettlesWithin(long limit) {
        settle();
        assertThat(count(receiver, "heldBytes")).isLessThanOrEqualTo(limit);
        assertThat(count(sender, "heldBytes")).isLessThanOrEqualTo(limit);
    }

    private static List<Request> flood(Endpoint endpoint, int total, int length) {
        MemorySegment bytes = pattern(length + (long) total, 1);
        return IntStream.range(0, total)
                .mapToObj(index -> endpoint.send(bytes.asSlice(index, length), TAG))
                .toList();
    }

    private void receiveFlood(Worker worker, int total, int length) {
        MemorySegment bytes = pattern(length + (long) total, 1);
        MemorySegment buffer = blank(length);
        for (int index = 0; index < total; index++) {
            succeed(worker.receive(buffer, TAG));
            assertBytes(buffer, bytes.asSlice(index, length));
        }
    }
}
