package dev.weft.conformance;

import static dev.weft.testing.Payloads.blank;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/** Water marks, and the sends that go now or are refused. */
class BackPressureTest extends ConnectedRig {
    private int notices;

    @Conformance
    void anEndpointIsWritableAgainOnlyAtItsLowMark() {
        Endpoint marked = connect(sender, receiver, EndpointOptions.DEFAULT.withWaterMarks(LARGE + 64, 3L * LARGE))
                .server();
        marked.onWritable(() -> notices++);
        List<Request> sends = new ArrayList<>();
        while (marked.isWritable()) {
            sends.add(marked.send(blank(LARGE), TAG));
        }
        assertThat(sends).hasSize(3);

        succeed(sender.receive(blank(LARGE), TAG), sends.getFirst());
        settle();
        assertThat(List.of(marked.isWritable(), notices)).containsExactly(false, 0);
        succeed(sender.receive(blank(LARGE), TAG));
        until(() -> notices == 1);
        assertThat(marked.isWritable()).isTrue();

        marked.abort();
        settle();
        assertThat(List.of(marked.isWritable(), notices)).containsExactly(false, 1);
    }

    @Conformance(settings = "WEFT_RECEIVE_BUDGET=256k")
    void aSenderThatOnlyReactsToNoticesDeliversEverythingOnceAndInOrder() {
        int total = 2000;
        MemorySegment buffer = blank(1000);
        int[] sent = {0};
        Runnable pump = () -> {
            notices++;
            while (sent[0] < total && out.trySend(buffer.fill((byte) sent[0]), 0, 1000, sent[0])) {
                sent[0]++;
            }
        };
        out.onWritable(pump);
        pump.run();
        settle();
        assertThat(sent[0]).as("sent to a peer that receives nothing").isBetween(1, 256);

        MemorySegment received = blank(1000);
        for (int index = 0; index < total; index++) {
            assertThat(succeed(receiver.receive(received, 0, Worker.MASK_ANY)).tag())
                    .isEqualTo(index);
            assertThat(received.get(ValueLayout.JAVA_BYTE, 999)).isEqualTo((byte) index);
        }
        assertThat(notices).isGreaterThan(1);
    }

    @Conformance(apart = true)
    void anActiveMessageIsRefusedWhileConnectingOrWhileTheLaneIsFull() {
        int[] handled = {0};
        receiver.onActiveMessage(1, message -> handled[0] += message.length() == Endpoint.MAX_IMMEDIATE_LENGTH ? 1 : 0);
        MemorySegment data = blank(Endpoint.MAX_IMMEDIATE_LENGTH);
        out.onWritable(() -> notices++);
        pause(receiver);
        int sent = 0;
        while (out.trySendActive(1, MemorySegment.NULL, data)) {
            sent++;
        }
        resume(receiver);
        until(() -> notices > 0);
        succeed(out.close());
        int expected = sent;
        until(() -> handled[0] == expected);

        assertThatThrownBy(() -> out.trySendActive(1, MemorySegment.NULL, data)).isInstanceOf(WeftException.class);
        assertThatThrownBy(() -> back.trySendActive(1, blank(1), data)).isInstanceOf(IllegalArgumentException.class);
        Endpoint connecting = own(sender.connect(receiver.address()));
        connecting.onWritable(() -> notices = -1);
        assertThat(connecting.trySendActive(1, MemorySegment.NULL, data)).isFalse();
        until(() -> notices == -1);
    }
}
