package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Completion;
import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.List;

class RemoteEventTest extends ConnectedRig {
    @Conformance
    void aPutWithDataMakesOneEntryOnceItsBytesAreReadable_R3_R4() {
        CompletionQueue events = receiver.remoteCompletions();
        Request unrelated = receive(word(0), 0, Worker.MASK_ANY);
        Request put = sender.newRequest();
        for (Region region : regionsOfEachKind(LARGE + 8)) {
            for (int length : List.of(0, SMALL, MEDIUM, LARGE)) {
                MemorySegment bytes = pattern(length + 1L, length);
                reach(region).putWithData(bytes, 1, length, 8, TAG + length, put);
                until(() -> events.size() > 0);
                assertPrefix(region.memory().asSlice(8), bytes.asSlice(1));
                succeed(put, out.flush());
                assertThat(events.read())
                        .extracting(
                                Completion::status,
                                Completion::kind,
                                Completion::length,
                                Completion::value,
                                Completion::attachment,
                                Completion::endpoint)
                        .containsExactly(tuple(
                                Status.OK, OperationKind.REMOTE_WRITE, (long) length, TAG + length, region, back));
            }
        }
        assertThat(unrelated.isDone()).isFalse();
        unrelated.cancel();
    }

    @Conformance
    void readsPlainWritesAndRefusedWritesMakeNoEntry_B11() {
        for (Region region : regionsOfEachKind(8)) {
            RemoteRegion remote = reach(region);
            succeed(remote.put(word(1), 0), remote.get(word(0), 0), remote.fetch(Atomic.ADD_64, 0, 1), out.flush());
            region.close();
            Request refused = remote.putWithData(word(1), 0, 42);
            Request flush = out.flush();
            until(flush::isDone);
            assertThat(List.of(refused.status(), flush.status())).contains(Status.REGION_CLOSED);
        }
        settle();
        assertThat(receiver.remoteCompletions().size()).isZero();
    }

    @Conformance
    void aRegionCountsReadsAndWritesWhateverTheirLength_R4_R5() {
        for (Region region : regionsOfEachKind(LARGE)) {
            Counter reads = receiver.newCounter();
            Counter writes = receiver.newCounter();
            receiver.countRemoteAccess(region, reads, writes);
            RemoteRegion remote = reach(region);
            assertThat(remote.isDirect()).isFalse();

            remote.put(pattern(LARGE, 1), 0);
            until(() -> writes.successes() > 0);
            assertBytes(region.memory(), pattern(LARGE, 1));
            remote.putWithData(word(1), 0, 42);
            remote.update(Atomic.ADD_32, 0, 1);
            remote.get(blank(LARGE), 0);
            remote.get(word(0), 0);
            remote.fetch(Atomic.XOR_64, 0, 1);
            remote.compareAndSwap64(0, 0, 1);
            succeed(out.flush());
            settle();
            assertThat(List.of(writes.successes(), reads.successes())).containsExactly(3L, 4L);
            assertThat(writes.errors() + reads.errors()).isZero();
            assertThat(receiver.remoteCompletions().read()).hasSize(1);
        }
    }

    @Conformance(by = Setup.Way.ADDRESS)
    void countingMustStartBeforeTheKeyIsTaken() {
        Region region = receiverContext.allocate(8, Access.ALL);
        reach(region);
        assertThatIllegalStateException()
                .isThrownBy(() -> receiver.countRemoteAccess(region, receiver.newCounter(), receiver.newCounter()));
    }
}
