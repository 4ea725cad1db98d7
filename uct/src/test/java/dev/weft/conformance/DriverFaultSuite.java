package dev.weft.conformance;

import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Request;
import dev.weft.Status;
import dev.weft.uct.binding.Faults;
import java.util.List;

/** A driver's send fails with an error. The driver then works again, so a retry would hide the failure. */
class DriverFaultSuite extends ConnectedRig {
    @Conformance
    void aFailedSendFailsItsRequestAndOnlyItsEndpoint_B15_B18() {
        Pair bystander = connect(sender, receiver);
        Pair other = connect(sender, receiver);
        settle();
        List<Request> sends = Faults.whileSendsFail(() ->
                List.of(out.send(word(1), TAG), other.client().send(pattern(5000, 1), TAG)));

        sends.forEach(send -> expect(send, Status.PEER_TIMED_OUT));
        assertThat(out.status().detail()).contains("libuct: cannot send");
        until(() -> !back.status().isOk() && !other.server().status().isOk());
        assertCarries(bystander.client(), receiver);
        assertCarries(bystander.server(), sender);
    }

    @Conformance
    void aSendThatFailsAfterWaitingIsNotRetried_B15() {
        Pair bystander = connect(sender, receiver);
        List<Request> waiting = fillLane(out);
        pause(sender);
        resume(receiver);
        until(() -> {
            Faults.whileSendsFail(sender::progress);
            return !out.status().isOk();
        });

        resume(sender);
        waiting.forEach(send -> expect(send, Status.PEER_TIMED_OUT));
        assertCarries(bystander.client(), receiver);
    }
}
