package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.Cases.Group.SOME;
import static dev.weft.interop.Fixture.assertReceived;
import static dev.weft.interop.Fixture.outcome;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.interop.Fixture.EndpointPair;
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
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            exchange(fixture, pair, Sizes.EDGES, 0, ActiveOptions.NO_REPLY);
            exchange(fixture, pair, Sizes.EDGES, 8, ActiveOptions.REPLY.withEager());
        });
    }

    @Cases(SOME)
    void U16_everyProtocolCarriesShortAndLongHeaders(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            for (ActiveOptions options : List.of(ActiveOptions.NO_REPLY, ActiveOptions.REPLY)) {
                for (int headerLength : List.of(0, 1, 1000, ActiveMessage.MAX_HEADER_LENGTH)) {
                    exchange(fixture, pair, Sizes.FEW, headerLength, options.withEager());
                    exchange(fixture, pair, Sizes.FEW, headerLength, options.withRendezvous());
                }
            }
        });
    }

    @Cases(SOME)
    void U15_aDroppedRendezvousSucceedsAndARefusedOneFails(Setup setup) {
        Fixture.run(setup, fixture -> {
            EndpointPair pair = fixture.connect();
            Payload payload = Payload.of(100_000);
            fixture.peer.expectActive(ID, "drop", payload);
            assertThat(outcome(send(fixture, pair.ours(), ID, 0, payload, RENDEZVOUS)))
                    .isEqualTo(Status.OK);
            fixture.peer.expectActive(ID, "refuse", payload);
            assertThat(outcome(send(fixture, pair.ours(), ID, 0, payload, RENDEZVOUS)))
                    .isEqualTo(Status.REJECTED);

            fixture.worker.onActiveMessage(ID, _ -> {});
            pair.theirs().sendActive(ID, 0, payload, RENDEZVOUS).assertOk();
            fixture.worker.onActiveMessage(ID, message -> message.reject(Status.REJECTED));
            assertThat(pair.theirs().sendActive(ID, 0, payload, RENDEZVOUS).status())
                    .isEqualTo(Status.REJECTED);

            exchange(fixture, pair, Sizes.FEW, 0, ActiveOptions.NO_REPLY);
        });
    }

    @Cases(SOME)
    void U16_aMessageWithoutAHandlerHarmsNothing(Setup setup) {
        Fixture.run(setup, fixture -> {
            fixture.tolerate("Active Message was received with id");
            EndpointPair pair = fixture.connect();
            Payload payload = Payload.of(100_000);
            ActiveOptions eager = ActiveOptions.NO_REPLY.withEager();
            send(fixture, pair.ours(), UNUSED_ID, 0, payload, eager).await(TIMEOUT);
            pair.theirs().sendActive(UNUSED_ID, 0, payload, eager).assertOk();

            // This can crash native 1.13, which reads a handler that was never set.
            if (setup.release() != Release.UCX_1_13) {
                assertThat(outcome(send(fixture, pair.ours(), UNUSED_ID, 0, payload, RENDEZVOUS)))
                        .isEqualTo(Status.INVALID_PARAMETER);
            }
            assertThat(pair.theirs()
                            .sendActive(UNUSED_ID, 0, payload, RENDEZVOUS)
                            .status())
                    .isEqualTo(Status.INVALID_PARAMETER);

            exchange(fixture, pair, Sizes.FEW, 0, ActiveOptions.NO_REPLY);
        });
    }

    static void exchange(
            Fixture fixture, EndpointPair pair, List<Long> sizes, int headerLength, ActiveOptions options) {
        for (long size : sizes) {
            assertThat(toNative(fixture, pair.ours(), headerLength, Payload.of(size), options))
                    .isEqualTo(options.hasReply() ? pair.theirs() : null);
            assertThat(toWeft(fixture, pair.theirs(), headerLength, Payload.of(size), options))
                    .isSameAs(options.hasReply() ? pair.ours() : null);
        }
    }

    /** Delivers and checks one message, and returns its reply endpoint or null. */
    static NativeEndpoint toNative(
            Fixture fixture, Endpoint from, int headerLength, Payload data, ActiveOptions options) {
        Answer arrival = fixture.peer.expectActive(ID, "receive", data);
        Request sent = send(fixture, from, ID, headerLength, data, options);
        arrival.assertGot(data);
        assertThat(arrival.number(HEADER_LENGTH)).isEqualTo(headerLength);
        assertThat(arrival.number(HEADER_MISMATCH)).isEqualTo(-1);
        assertProtocol(options, data, arrival.number(CAME_BY_RENDEZVOUS) == 1);
        sent.await(TIMEOUT);
        return arrival.number(REPLY_ENDPOINT) < 0 ? null : fixture.peer.endpoint(arrival.number(REPLY_ENDPOINT));
    }

    /** Delivers and checks one message, and returns its reply endpoint or null. */
    static Endpoint toWeft(
            Fixture fixture, NativeEndpoint from, int headerLength, Payload data, ActiveOptions options) {
        List<ActiveMessage> arrivals = new ArrayList<>();
        fixture.worker.onActiveMessage(ID, message -> arrivals.add(message.keep()));
        Answer sent = from.sendActive(ID, headerLength, data, options);
        fixture.await(data + " as an active message", () -> !arrivals.isEmpty());
        ActiveMessage message = arrivals.getFirst();
        data.header(headerLength).assertIn(message.header());
        assertProtocol(options, data, !message.isDataHere());
        MemorySegment buffer = data.newBuffer();
        assertReceived(message.receive(buffer), data, buffer);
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
            Fixture fixture, Endpoint from, int id, int headerLength, Payload data, ActiveOptions options) {
        Request request = fixture.worker.newRequest();
        from.sendActive(id, data.header(headerLength).bytes(), data.bytes(), 0, data.length(), options, request);
        return request;
    }
}
