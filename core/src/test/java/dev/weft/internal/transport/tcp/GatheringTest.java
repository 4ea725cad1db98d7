package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GatheringTest {
    private final List<Boolean> switched = new ArrayList<>();
    private final Gathering gathering = new Gathering(switched::add);
    private long now = 1_000_000;

    @Test
    void writesWithPausesAreNeverGathered() {
        assertThat(write(100, 2_000)).isFalse();
        assertThat(switched).isEmpty();
    }

    @Test
    void aRunIsGatheredUntilAPauseOrATurn() {
        assertThat(write(4, 100)).isFalse();
        assertThat(write(10, 100)).isTrue();
        assertThat(write(1, 2_000)).isFalse();
        assertThat(write(10, 100)).isTrue();
        gathering.end();
        gathering.end();
        assertThat(switched).containsExactly(true, false, true, false);
    }

    private boolean write(int count, long gapNanos) {
        boolean needsTurn = false;
        for (int index = 0; index < count; index++) {
            now += gapNanos;
            needsTurn = gathering.beforeWrite(now);
            now += 5_000;
            gathering.afterWrite(now);
        }
        return needsTurn;
    }
}
