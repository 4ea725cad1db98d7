package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBlank;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.testing.AtomicModel;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

class AtomicTest extends ConnectedRig {
    private static final long BEFORE = 0x8F0F_00FF_F0F0_FFF1L;
    private static final long OPERAND = 0x7123_4567_89AB_CDEFL;

    @Conformance
    void everyOperationChangesItsWordAndNoOther() {
        Request request = sender.newRequest();
        for (Region region : regionsOfEachKind(24)) {
            RemoteRegion remote = reach(region);
            for (Atomic operation : AtomicModel.ATOMICS) {
                long after = AtomicModel.apply(operation, BEFORE, OPERAND);
                setWord(region, BEFORE);
                remote.fetch(operation, 8, OPERAND, request);
                assertThat(succeed(request).value())
                        .as("%s", operation)
                        .isEqualTo(AtomicModel.fetched(operation, BEFORE));
                assertThat(request.kind()).isSameAs(OperationKind.ATOMIC);
                assertWord(region, after);

                setWord(region, BEFORE);
                remote.update(operation, 8, OPERAND, request);
                succeed(request, out.flush());
                assertThat(request.value()).isZero();
                assertWord(region, after);
            }
        }
    }

    @Conformance
    void compareAndSwapReplacesOnlyWhatItExpected() {
        Request request = sender.newRequest();
        for (Region region : regionsOfEachKind(24)) {
            RemoteRegion remote = reach(region);
            setWord(region, BEFORE);
            assertThat(succeed(remote.compareAndSwap64(8, BEFORE ^ Long.MIN_VALUE, 1))
                            .value())
                    .isEqualTo(BEFORE);
            assertThat(succeed(remote.compareAndSwap32(8, 5, 1)).value())
                    .isEqualTo(AtomicModel.fetched(Atomic.SWAP_32, BEFORE));
            assertWord(region, BEFORE);

            remote.compareAndSwap64(8, BEFORE, -2, request);
            assertThat(succeed(request).value()).isEqualTo(BEFORE);
            remote.compareAndSwap32(12, -1, 7, request);
            assertThat(succeed(request).value()).isEqualTo(-1);
            assertWord(region, 0x7_FFFF_FFFEL);
        }
    }

    @Conformance
    void aMisalignedWordIsRefused() {
        for (Region region : regionsOfEachKind(24)) {
            expect(reach(region).fetch(Atomic.ADD_64, 4, 1), Status.INVALID_PARAMETER);
            expect(reach(region).compareAndSwap32(2, 0, 1), Status.INVALID_PARAMETER);
            assertBlank(region.memory());
        }
    }

    @Conformance
    void fetchAddsFromSeveralEndpointsSeeEachValueOnce() {
        Endpoint second = connect(sender, receiver).client();
        for (Region region : regionsOfEachKind(24)) {
            setWord(region, 0);
            List<RemoteRegion> remotes = List.of(reach(region), second.remoteRegion(region.key()));
            List<Request> fetches = IntStream.range(0, 500)
                    .mapToObj(index -> remotes.get(index % 2).fetch(Atomic.ADD_64, 8, 1))
                    .toList();
            succeed(fetches);
            assertThat(fetches.stream().map(Request::value).sorted())
                    .isEqualTo(LongStream.range(0, 500).boxed().toList());
            assertWord(region, 500);
        }
    }

    private static void setWord(Region region, long value) {
        region.memory().set(ValueLayout.JAVA_LONG, 8, value);
    }

    private static void assertWord(Region region, long expected) {
        assertThat(region.memory().get(ValueLayout.JAVA_LONG, 8)).isEqualTo(expected);
        assertBlank(region.memory().asSlice(0, 8));
        assertBlank(region.memory().asSlice(16));
    }
}
