package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.IN_PEER_MODE;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Fixture.assertReceived;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.NativePeer;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.util.List;

class RemoteMemoryTest {
    /** Accesses start here, so that they are misaligned and have bytes before them that must stay untouched. */
    private static final long OFFSET = 3;

    @Cases(ALL)
    void U9_putsAndGetsOfEverySize(Setup setup) {
        Fixture.run(setup, fixture -> exchange(fixture, fixture.connect(), Sizes.EDGES));
    }

    @Cases(SOME)
    void U10_aFenceOrdersAPutBeforeAGet(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            Payload payload = Payload.of(300_000);
            RemoteRegion theirs = open(fixture, pair, Payload.of(payload.length()));
            theirs.put(payload.bytes(), 0);
            pair.ours().fence();
            MemorySegment buffer = payload.newBuffer();
            assertReceived(theirs.get(buffer, 0), payload, buffer);

            Region ours = fixture.context.register(payload.newBuffer(), Access.READ_WRITE);
            pair.theirs().unpack(ours.key());
            fixture.peer.put(ours.address(), payload);
            fixture.peer.start("fence");
            fixture.peer.get(ours.address(), payload).assertGot(payload);
        });
    }

    @Cases(SOME)
    void R3_aPutWithDataIsUnsupportedAndWritesNothing(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            Payload contents = Payload.of(64);
            RemoteRegion theirs = open(fixture, pair, contents);
            assertThat(outcome(theirs.putWithData(contents.newBuffer(), 0, 1))).isEqualTo(Status.UNSUPPORTED);
            pair.ours().flush().await(TIMEOUT);
            fixture.peer.assertHolds(0, contents);
        });
    }

    /** UCX's wire has no error reply, so failing the endpoint is the only way to say no. */
    @Cases(IN_PEER_MODE)
    void aForbiddenPutTouchesNothingAndFailsOnlyItsEndpoint(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair bystander = fixture.connectFully();
            Payload contents = Payload.of(4096);
            for (Access access : List.of(Access.READ, Access.ALL)) {
                EndpointPair pair = fixture.connectFully();
                Region region = fixture.context.register(contents.bytes(), access);
                pair.theirs().unpack(region.key());
                long offset = access.equals(Access.READ) ? 0 : contents.length() - 1;
                fixture.peer.put(region.address() + offset, Payload.of(2));
                assertThat(fixture.awaitEnd(pair.ours()))
                        .isEqualTo(access.equals(Access.READ) ? Status.ACCESS_DENIED : Status.OUT_OF_BOUNDS);
                assertThat(pair.theirs().awaitFailure()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
                contents.assertIn(region.memory());
            }
            fixture.assertPaired(bystander);
        });
    }

    static void exchange(Fixture fixture, EndpointPair pair, List<Long> sizes) {
        Payload before = Payload.of(OFFSET + sizes.getLast());
        Payload margin = new Payload(OFFSET, before.seed());
        RemoteRegion theirs = open(fixture, pair, before);
        Region ours = fixture.context.allocate(before.length(), Access.READ_WRITE);
        ours.memory().copyFrom(before.bytes());
        pair.theirs().unpack(ours.key());
        for (long size : sizes) {
            Payload out = Payload.of(size);
            theirs.put(out.bytes(), OFFSET);
            pair.ours().flush().await(TIMEOUT);
            fixture.peer.assertHolds(OFFSET, out);
            MemorySegment buffer = out.newBuffer();
            assertReceived(theirs.get(buffer, OFFSET), out, buffer);

            Payload in = Payload.of(size);
            fixture.peer.put(ours.address() + OFFSET, in).assertOk();
            pair.theirs().flush().assertOk();
            in.assertIn(ours.memory().asSlice(OFFSET, size));
            fixture.peer.get(ours.address() + OFFSET, in).assertGot(in);
        }
        fixture.peer.assertHolds(0, margin);
        margin.assertIn(ours.memory().asSlice(0, OFFSET));
    }

    /** Has the peer map memory with these contents, and opens it. */
    static RemoteRegion open(Fixture fixture, EndpointPair pair, Payload contents) {
        NativePeer.Memory memory = fixture.peer.map(contents);
        return pair.ours().remoteRegion(memory.keyBytes(), memory.address(), contents.length());
    }
}
