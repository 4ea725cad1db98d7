package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

class FlushTest extends ConnectedRig {
    @Conformance(apart = true)
    void withNothingOutstandingAFlushNeedsNoPeer_F1() {
        settle();
        pause(receiver);
        assertThat(succeed(out.flush()))
                .extracting(Request::kind, Request::endpoint)
                .containsExactly(OperationKind.FLUSH, out);
        assertThat(succeed(sender.flush()).endpoint()).isNull();
    }

    @Conformance(apart = true)
    void aFlushWaitsUntilPutsAndAtomicsAreDoneAtThePeer_F4_F5_U9() {
        Region region = servedRegion(16);
        pause(receiver);
        reach(region).put(word(42), 0);
        reach(region).update(Atomic.SWAP_64, 8, 43);
        Request flush = out.flush();
        settle();
        assertThat(flush.isDone()).isFalse();

        resume(receiver);
        succeed(flush);
        assertThat(region.memory().toArray(ValueLayout.JAVA_LONG)).containsExactly(42, 43);
    }

    @Conformance
    void aFlushCompletesOnceAfterAllEarlierOperations_F2() {
        RemoteRegion remote = reach(servedRegion(LARGE));
        List<Request> earlier = List.of(
                remote.put(pattern(LARGE, 1), 0),
                remote.get(blank(LARGE), 0),
                remote.fetch(Atomic.ADD_32, 0, 1),
                out.send(pattern(MEDIUM, 1), TAG),
                out.stream().send(pattern(MEDIUM, 1)));
        List<Boolean> calls = new ArrayList<>();
        Request flush =
                sender.newRequest().onCompletion(_ -> calls.add(earlier.stream().allMatch(Request::isDone)));
        out.flush(flush);
        succeed(flush);
        settle();
        assertThat(calls).containsExactly(true);
    }

    @Conformance
    void aFlushDoesNotWaitForAReceive_U9() {
        List<Request> sends = List.of(out.send(pattern(LARGE, 1), TAG), out.sendSync(word(1), TAG));
        succeed(out.flush(), sender.flush());
        assertThat(sends).noneMatch(Request::isDone);
        succeed(receiver.receive(blank(LARGE), TAG), receiver.receive(word(0), TAG));
        succeed(sends);
    }

    @Conformance(apart = true)
    void flushedSendsArriveAlthoughTheSenderGoesAtOnce() {
        for (int index = 0; index < 5; index++) {
            out.send(pattern(MEDIUM, index), TAG);
        }
        succeed(out.flush());
        close(sender);
        receiveQueuedSends(5);
    }

    @Conformance(apart = true)
    void aFlushOnAFullLaneWaitsItsTurn_F3() {
        List<Request> sends = fillLane(out);
        Request flush = out.flush();
        settle();
        assertThat(flush.isDone()).isFalse();
        resume(receiver);
        receiveQueuedSends(sends.size());
        succeed(flush);
        assertThat(sends).allMatch(Request::isDone);
    }

    @Conformance
    void flushesFinishInOrder_F6() {
        RemoteRegion remote = reach(servedRegion(LARGE));
        List<Integer> order = new ArrayList<>();
        for (int index = 0; index < 9; index++) {
            int number = index;
            switch (index % 3) {
                case 0 -> remote.get(blank(LARGE), 0);
                case 1 -> remote.put(word(1), 0);
                default -> {}
            }
            out.flush(sender.newRequest().onCompletion(_ -> order.add(number)));
        }
        until(() -> order.size() == 9);
        assertThat(order).isSorted();
    }

    @Conformance
    void aStreamOfLaterOperationsNeverDelaysAFlush_F6() {
        RemoteRegion remote = reach(servedRegion(SMALL));
        MemorySegment bytes = pattern(SMALL, 1);
        remote.put(bytes, 0);
        Request flush = out.flush();
        until(() -> {
            remote.put(bytes, 0);
            remote.fetch(Atomic.ADD_64, 0, 1);
            return flush.isDone();
        });
        succeed(flush, out.flush());
    }

    @Conformance
    void aWorkersFlushCoversEveryEndpointAndReportsTheFirstError_F2() {
        Endpoint second = connect(sender, receiver).client();
        Region one = servedRegion(LARGE);
        Region other = servedRegion(LARGE);
        reach(one).put(pattern(LARGE, 1), 0);
        second.remoteRegion(other.key()).put(pattern(LARGE, 2), 0);
        succeed(sender.flush());
        assertBytes(one.memory(), pattern(LARGE, 1));
        assertBytes(other.memory(), pattern(LARGE, 2));

        RemoteRegion stale = reach(one);
        one.close();
        stale.put(word(1), 0);
        second.remoteRegion(other.key()).put(pattern(LARGE, 3), 0);
        Request flush = sender.newRequest();
        sender.flush(flush);
        expect(flush, Status.REGION_CLOSED);
        assertBytes(other.memory(), pattern(LARGE, 3));
        succeed(sender.flush());
    }

    @Conformance
    void aFenceOrdersAccessesBeforeLaterOnes_G3() {
        for (Region region : regionsOfEachKind(LARGE)) {
            RemoteRegion remote = reach(region);
            MemorySegment between = blank(LARGE);
            remote.put(pattern(LARGE, 1), 0);
            out.fence();
            remote.get(between, 0);
            sender.fence();
            remote.put(pattern(LARGE, 2), 0);
            succeed(out.flush());
            assertBytes(between, pattern(LARGE, 1));
            assertBytes(region.memory(), pattern(LARGE, 2));
        }
    }

    /** Where the flag is mapped directly, only the fence keeps it from overtaking the data that is sent in frames. */
    @Conformance
    void aFenceHoldsAcrossDirectAndServedRegions_U10() {
        Region data = servedRegion(LARGE);
        Region flag = receiverContext.allocate(8, Access.ALL);
        reach(data).put(pattern(LARGE, 1), 0);
        out.fence();
        reach(flag).put(word(1), 0);
        until(() -> wordIn(flag.memory()) == 1);
        assertBytes(data.memory(), pattern(LARGE, 1));
    }

    @Conformance
    void aMessageAfterAFenceFindsTheBytesInPlace_U10() {
        for (Region region : regionsOfEachKind(LARGE)) {
            List<Long> differences = new ArrayList<>();
            receiver.onActiveMessage(1, _ -> differences.add(region.memory().mismatch(pattern(LARGE, 1))));
            reach(region).put(pattern(LARGE, 1), 0);
            out.fence();
            out.sendActive(1, MemorySegment.NULL, MemorySegment.NULL);
            until(() -> !differences.isEmpty());
            assertThat(differences).containsExactly(-1L);
        }
    }
}
