package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.IN_PEER_MODE;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Session.assertReceived;
import static dev.weft.interop.Session.outcome;
import static dev.weft.interop.peer.Answer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Status;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.NativePeer;
import dev.weft.interop.peer.Payload;
import java.lang.foreign.MemorySegment;
import java.util.List;

class RemoteMemoryTest {
    /** Accesses start here, so that they are misaligned and have bytes before them to spare. */
    private static final long OFFSET = 3;

    @Cases(ALL)
    void U9_putsAndGetsOfEverySize(Setup setup) {
        Session.run(setup, session -> exchange(session, session.connect(), Sizes.EDGES));
    }

    @Cases(SOME)
    void U10_aFenceOrdersAPutBeforeAGet(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            Payload payload = Payload.of(300_000);
            RemoteRegion theirs = open(session, link, Payload.of(payload.length()));
            theirs.put(payload.bytes(), 0);
            link.ours().fence();
            MemorySegment room = payload.room();
            assertReceived(theirs.get(room, 0), payload, room);

            Region ours = session.context.register(payload.room(), Access.READ_WRITE);
            link.theirs().unpack(ours.key());
            session.peer.put(ours.address(), payload);
            session.peer.start("fence");
            session.peer.get(ours.address(), payload).assertGot(payload);
        });
    }

    @Cases(SOME)
    void R3_aPutWithDataIsUnsupportedAndWritesNothing(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            Payload contents = Payload.of(64);
            RemoteRegion theirs = open(session, link, contents);
            assertThat(outcome(theirs.putWithData(contents.room(), 0, 1))).isEqualTo(Status.UNSUPPORTED);
            link.ours().flush().await(PATIENCE);
            session.peer.assertHolds(0, contents);
        });
    }

    /** UCX's wire has no error reply, so failing the endpoint is the only way to say no. */
    @Cases(IN_PEER_MODE)
    void aForbiddenPutTouchesNothingAndFailsOnlyItsEndpoint(Setup setup) {
        Session.run(setup, session -> {
            Link bystander = session.connectFully();
            Payload contents = Payload.of(4096);
            for (Access access : List.of(Access.READ, Access.ALL)) {
                Link link = session.connectFully();
                Region region = session.context.register(contents.bytes(), access);
                link.theirs().unpack(region.key());
                long offset = access.equals(Access.READ) ? 0 : contents.length() - 1;
                session.peer.put(region.address() + offset, Payload.of(2));
                assertThat(session.awaitEnd(link.ours()))
                        .isEqualTo(access.equals(Access.READ) ? Status.ACCESS_DENIED : Status.OUT_OF_BOUNDS);
                assertThat(link.theirs().awaitFailure()).isIn(Status.CONNECTION_RESET, Status.PEER_TIMED_OUT);
                contents.assertIn(region.memory());
            }
            session.assertPaired(bystander);
        });
    }

    static void exchange(Session session, Link link, List<Long> sizes) {
        Payload before = Payload.of(OFFSET + sizes.getLast());
        Payload margin = new Payload(OFFSET, before.seed());
        RemoteRegion theirs = open(session, link, before);
        Region ours = session.context.allocate(before.length(), Access.READ_WRITE);
        ours.memory().copyFrom(before.bytes());
        link.theirs().unpack(ours.key());
        for (long size : sizes) {
            Payload out = Payload.of(size);
            theirs.put(out.bytes(), OFFSET);
            link.ours().flush().await(PATIENCE);
            session.peer.assertHolds(OFFSET, out);
            MemorySegment room = out.room();
            assertReceived(theirs.get(room, OFFSET), out, room);

            Payload in = Payload.of(size);
            session.peer.put(ours.address() + OFFSET, in).assertOk();
            link.theirs().flush().assertOk();
            in.assertIn(ours.memory().asSlice(OFFSET, size));
            session.peer.get(ours.address() + OFFSET, in).assertGot(in);
        }
        session.peer.assertHolds(0, margin);
        margin.assertIn(ours.memory().asSlice(0, OFFSET));
    }

    /** Has the peer map memory with these contents, and opens it. */
    static RemoteRegion open(Session session, Link link, Payload contents) {
        NativePeer.Memory memory = session.peer.map(contents);
        return link.ours().remoteRegion(memory.keyBytes(), memory.address(), contents.length());
    }
}
