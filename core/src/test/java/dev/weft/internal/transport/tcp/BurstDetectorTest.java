package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BurstDetectorTest {
    private final BurstDetector bursts = new BurstDetector();
    private long round;

    @Test
    void burstsAreCoalescedAgainAfterASenderHasAwaitedEachFrame() {
        for (int sent = 0; sent < 10_000; sent++) {
            round += bursts.count(round) ? 1 : 0;
        }
        assertThat(heldOfBurst(20)).isZero();
        IntStream.range(0, 8).forEach(_ -> heldOfBurst(20));
        assertThat(heldOfBurst(20)).isEqualTo(20);
    }

    @Test
    void aFrameAfterAPauseIsLone() {
        heldOfBurst(20);
        round++;
        assertThat(heldOfBurst(1)).isZero();
    }

    private long heldOfBurst(int frames) {
        round++;
        return IntStream.range(0, frames).filter(_ -> bursts.count(round)).count();
    }
}
