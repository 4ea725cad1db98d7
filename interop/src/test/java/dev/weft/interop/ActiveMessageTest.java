package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Session.assertReceived;
import static dev.weft.interop.Session.outcome;
import static dev.weft.interop.peer.Answer.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Session.Link;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import dev.weft.interop.peer.Release;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

class ActiveMessageTest {
    static final int ID = 19;

    private static final int UNUSED_ID = 5;
    private static final ActiveOptions RENDEZVOUS = ActiveOptions.NO_REPLY.withRendezvous();

    // The values of the peer's answer, after length and mismatch.
    private static final int HEADER_LENGTH = 2;
    private static final int HEADER_MISMATCH = 3;
    private static final int CAME_BY_RENDEZVOUS = 4;
    private static final int REPLY_ENDPOINT = 5;

    @Cases(ALL)
    void U14_messagesOfEverySize(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            exchange(session, link, Sizes.EDGES, 0, ActiveOptions.NO_REPLY);
            exchange(session, link, Sizes.EDGES, 8, ActiveOptions.REPLY.withEager());
        });
    }

    @Cases(SOME)
    void U16_everyProtocolCarriesShortAndLongHeaders(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            for (ActiveOptions options : List.of(ActiveOptions.NO_REPLY, ActiveOptions.REPLY)) {
                for (int headerLength : List.of(0, 1, 1000, ActiveMessage.MAX_HEADER_LENGTH)) {
                    exchange(session, link, Sizes.FEW, headerLength, options.withEager());
                    exchange(session, link, Sizes.FEW, headerLength, options.withRendezvous());
                }
            }
        });
    }

    @Cases(SOME)
    void U15_aDroppedRendezvousSucceedsAndARefusedOneFails(Setup setup) {
        Session.run(setup, session -> {
            Link link = session.connect();
            Payload payload = Payload.of(100_000);
            session.peer.expectActive(ID, "drop", payload);
            assertThat(outcome(send(session, link.ours(), ID, 0, payload, RENDEZVOUS)))
                    .isEqualTo(Status.OK);
            session.peer.expectActive(ID, "refuse", payload);
            assertThat(outcome(send(session, link.ours(), ID, 0, payload, RENDEZVOUS)))
                    .isEqualTo(Status.REJECTED);

            session.worker.onActiveMessage(ID, _ -> {});
            link.theirs().sendActive(ID, 0, payload, RENDEZVOUS).assertOk();
            session.worker.onActiveMessage(ID, message -> message.reject(Status.REJECTED));
            assertThat(link.theirs().sendActive(ID, 0, payload, RENDEZVOUS).status())
                    .isEqualTo(Status.REJECTED);

            exchange(session, link, Sizes.FEW, 0, ActiveOptions.NO_REPLY);
        });
    }

    @Cases(SOME)
    void U16_aMessageWithoutAHandlerHarmsNothing(Setup setup) {
        Session.run(setup, session -> {
            session.tolerate("Active Message was received with id");
            Link link = session.connect();
            Payload payload = Payload.of(100_000);
            ActiveOptions eager = ActiveOptions.NO_REPLY.withEager();
            send(session, link.ours(), UNUSED_ID, 0, payload, eager).await(PATIENCE);
            link.theirs().sendActive(UNUSED_ID, 0, payload, eager).assertOk();

            // This can crash native 1.13, which reads a handler that was never set.
            if (setup.release() != Release.UCX_1_13) {
                assertThat(outcome(send(session, link.ours(), UNUSED_ID, 0, payload, RENDEZVOUS)))
                        .isEqualTo(Status.INVALID_PARAMETER);
            }
            assertThat(link.theirs()
                            .sendActive(UNUSED_ID, 0, payload, RENDEZVOUS)
                            .status())
                    .isEqualTo(Status.INVALID_PARAMETER);

            exchange(session, link, Sizes.FEW, 0, ActiveOptions.NO_REPLY);
        });
    }

    static void exchange(Session session, Link link, List<Long> sizes, int headerLength, ActiveOptions options) {
        for (long size : sizes) {
            assertThat(toNative(session, link.ours(), headerLength, Payload.of(size), options))
                    .isEqualTo(options.hasReply() ? link.theirs() : null);
            assertThat(toWeft(session, link.theirs(), headerLength, Payload.of(size), options))
                    .isSameAs(options.hasReply() ? link.ours() : null);
        }
    }

    /** Delivers and checks one message, and returns its reply endpoint or null. */
    static NativeEndpoint toNative(
            Session session, Endpoint from, int headerLength, Payload data, ActiveOptions options) {
        Answer arrival = session.peer.expectActive(ID, "receive", data);
        Request sent = send(session, from, ID, headerLength, data, options);
        arrival.assertGot(data);
        assertThat(arrival.number(HEADER_LENGTH)).isEqualTo(headerLength);
        assertThat(arrival.number(HEADER_MISMATCH)).isEqualTo(-1);
        assertProtocol(options, data, arrival.number(CAME_BY_RENDEZVOUS) == 1);
        sent.await(PATIENCE);
        return arrival.number(REPLY_ENDPOINT) < 0 ? null : session.peer.endpoint(arrival.number(REPLY_ENDPOINT));
    }

    /** Delivers and checks one message, and returns its reply endpoint or null. */
    static Endpoint toWeft(
            Session session, NativeEndpoint from, int headerLength, Payload data, ActiveOptions options) {
        List<ActiveMessage> arrivals = new ArrayList<>();
        session.worker.onActiveMessage(ID, message -> arrivals.add(message.keep()));
        Answer sent = from.sendActive(ID, headerLength, data, options);
        session.await(data + " as an active message", () -> !arrivals.isEmpty());
        ActiveMessage message = arrivals.getFirst();
        data.header(headerLength).assertIn(message.header());
        assertProtocol(options, data, !message.isDataHere());
        MemorySegment room = data.room();
        assertReceived(message.receive(room), data, room);
        sent.assertOk();
        assertThat(arrivals).hasSize(1);
        return message.replyEndpoint();
    }

    private static void assertProtocol(ActiveOptions options, Payload data, boolean cameByRendezvous) {
        if (data.length() > 0 && (options.isEager() || options.isRendezvous())) {
            assertThat(cameByRendezvous).as("rendezvous for %s", data).isEqualTo(options.isRendezvous());
        }
    }

    private static Request send(
            Session session, Endpoint from, int id, int headerLength, Payload data, ActiveOptions options) {
        Request request = session.worker.newRequest();
        from.sendActive(id, data.header(headerLength).bytes(), data.bytes(), 0, data.length(), options, request);
        return request;
    }
}
