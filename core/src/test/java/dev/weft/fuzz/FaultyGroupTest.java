package dev.weft.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.security.Token;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupJoin;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A peer, or a stranger, that misuses the frames of a group of lanes. */
class FaultyGroupTest {
    private final GroupTarget target = new GroupTarget(new Input(new byte[0]));

    @AfterEach
    void close() {
        target.context.close();
    }

    private ScriptedLane join(long uuid, Token token) {
        ScriptedLane lane = new ScriptedLane();
        target.fabric.accept(lane);
        lane.deliver(FrameId.GROUP_JOIN, new GroupJoin(uuid, token, 1, 0).toBytes(), false);
        return lane;
    }

    @Test
    void onlyTheTokenResumesASession() {
        long uuid = target.fabric.uuid();
        Token token = target.token;
        target.fabric.inbound.hangUp();

        assertThat(List.of(join(uuid, new Token(token.high(), token.low() ^ 1)), join(uuid + 1, token)))
                .allMatch(ScriptedLane::isClosed);
        assertThat(target.endpoint.lanes()).isEmpty();

        assertThat(join(uuid, token).isClosed()).isFalse();
        assertThat(target.endpoint.lanes()).hasSize(1);
    }

    @Test
    void framesBehindAGapAreBoundedByTheBudget() {
        ScriptedLane lane = target.fabric.inbound;
        long budget = target.worker.statistics().get("budgetBytes");
        lane.deliver(FrameId.GROUP_SEEK, GroupTarget.fields(8, 1), false);

        for (int frames = 0; frames < 1000; frames++) {
            lane.deliver(FrameId.EAGER_ONLY, new byte[1000], false);
            assertThat(target.worker.statistics().get("heldBytes")).isLessThan(2 * budget);
            target.worker.progress();
        }

        assertThat(target.endpoint.status()).isEqualTo(Status.OK);
    }
}
