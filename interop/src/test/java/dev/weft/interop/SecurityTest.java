package dev.weft.interop;

import static dev.weft.interop.Cases.Group.EACH_MODE;
import static dev.weft.interop.Fixture.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ActiveOptions;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.NativeEndpoint;
import dev.weft.interop.peer.Payload;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Native UCX cannot authenticate, so a secured Weft refuses it in every role. */
class SecurityTest {
    private static final Payload PAYLOAD = Payload.of(8);

    @Cases(EACH_MODE)
    void aNativeClientIsRejectedByAListener(Setup setup) {
        List<Object> requests = new ArrayList<>();
        runSecured(setup, fixture -> {
            Listener listener =
                    fixture.worker.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), requests::add);
            NativeEndpoint theirs = fixture.peer.connect(listener.address(), setup.peerMode());
            Answer sent = theirs.send(PAYLOAD, 1);
            assertThat(theirs.awaitFailure()).isEqualTo(Status.REJECTED);
            assertThat(sent.status()).isNotEqualTo(Status.OK);
        });
        assertThat(requests).isEmpty();
    }

    @Cases(EACH_MODE)
    void aNativeClientIsDroppedByADataPort(Setup setup) {
        runSecured(setup, fixture -> {
            fixture.tolerate("maximum number of connection retries|try to increase");
            NativeEndpoint theirs = fixture.peer.connect(fixture.worker.address(), setup.peerMode());
            theirs.send(PAYLOAD, 1);
            theirs.sendActive(1, 0, PAYLOAD, ActiveOptions.NO_REPLY);
            assertThat(theirs.awaitFailure().code()).isNegative();
        });
    }

    /** The listener takes the start of the handshake for the length of a message, and waits in silence for the rest. */
    @Cases(EACH_MODE)
    void aWeftClientLearnsThatAListenerMayBeNative(Setup setup) {
        runSecured(setup.withWeft("WEFT_CONNECT_TIMEOUT", "1s"), fixture -> {
            Answer accepted = fixture.peer.start("accept", setup.peerMode());
            assertLearnsWhy(fixture, fixture.worker.connect(fixture.theirListener(), setup.options()));
            fixture.peer.awaitStarted();
            assertThat(accepted.isDone()).as("a connection request").isFalse();
        });
    }

    @Cases(EACH_MODE)
    void aWeftClientLearnsThatAWorkerIsNative(Setup setup) {
        runSecured(setup, fixture -> {
            Endpoint ours = fixture.worker.connect(fixture.peer.address(), setup.options());
            assertLearnsWhy(fixture, ours);
            assertThat(ours.status()).isEqualTo(Status.AUTHENTICATION_FAILED);
        });
    }

    static void assertLearnsWhy(Fixture fixture, Endpoint ours) {
        Request sent = ours.send(PAYLOAD.bytes(), 1);
        Status end = fixture.awaitEnd(ours);
        assertThat(end.detail()).containsIgnoringCase("native UCX");
        assertThat(outcome(sent)).isEqualTo(end);
    }

    /** Runs a case, after which the native process must still answer, and neither side may have received a message. */
    static void runSecured(Setup setup, Consumer<Fixture> script) {
        Fixture.run(setup.withWeft("WEFT_SECRET", UUID.randomUUID().toString()), fixture -> {
            List<Object> messages = new ArrayList<>();
            fixture.worker.onOtherActiveMessages(messages::add);
            Request ours = fixture.worker.receive(PAYLOAD.newBuffer(), 0, Worker.MASK_ANY);
            Answer theirs = fixture.peer.receive(PAYLOAD, 0, Worker.MASK_ANY, false);

            script.accept(fixture);

            fixture.peer.awaitStarted();
            assertThat(messages).isEmpty();
            assertThat(ours.isDone()).as("a message for Weft").isFalse();
            assertThat(theirs.isDone()).as("a message for the peer").isFalse();
        });
    }
}
