package dev.weft.interop;

import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Atomic;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;

/** What Weft has and UCX lacks either works with a native peer, or says at once that it does not. */
class AdditionsTest {
    @Cases(SOME)
    void whatNeedsNothingOfThePeerWorks(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            Payload payload = Payload.of(100);
            fixture.await("room", () -> pair.ours().trySend(payload.bytes(), 0, 100, 7));
            fixture.peer.receive(payload, 7).assertGot(payload);

            RemoteRegion region = RemoteMemoryTest.open(fixture, pair, Payload.of(200));
            MemorySegment buffer = payload.newBuffer();
            long[] offsets = {130, 3};
            Request request = fixture.worker.newRequest();
            region.put(
                    SegmentList.of(
                            payload.bytes().asSlice(0, 60), payload.bytes().asSlice(60)),
                    offsets,
                    request);
            request.await(TIMEOUT);
            pair.ours().fence();
            region.get(SegmentList.of(buffer.asSlice(0, 60), buffer.asSlice(60)), offsets, request);
            request.await(TIMEOUT);
            assertThat(buffer.mismatch(payload.bytes())).isEqualTo(-1);
            assertThat(region.memory()).isEmpty();

            pair.theirs().sendStream(payload).assertOk();
            fixture.await("stream bytes", () -> fixture.worker.pollStream() == pair.ours());
        });
    }

    @Cases(SOME)
    void theRestIsUnsupported(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connectFully();
            Payload payload = Payload.of(8);
            Request fromAny = fixture.worker.receive(payload.newBuffer(), 7);
            pair.theirs().send(payload, 7).assertOk();

            assertThat(fromAny.await(TIMEOUT).endpoint()).isNull();
            assertThat(pair.ours().receive(payload.newBuffer(), 7).status()).isEqualTo(Status.UNSUPPORTED);
            assertThatThrownBy(() -> pair.ours().claim(7, Worker.MASK_EXACT)).hasMessageContaining("unsupported");
            Request minimum = RemoteMemoryTest.open(fixture, pair, payload).fetch(Atomic.MIN_64, 0, 1);
            fixture.await("the atomic's end", minimum::isDone);
            assertThat(minimum.status()).isEqualTo(Status.UNSUPPORTED);
            fixture.assertPaired(pair);
        });
    }
}
