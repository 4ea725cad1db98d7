package dev.weft.internal.transport.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Pins version 1 of a side's block. {@link RingTest} pins the records. */
class RingFormatTest {
    @Test
    void theOffsetsInABlock() {
        assertThat(List.of(
                        RingLayout.RING_CREDIT,
                        RingLayout.BULK_CREDIT,
                        RingLayout.ACTIVITY,
                        RingLayout.ARMED_EVENTS,
                        RingLayout.USES_BARRIER,
                        RingLayout.CLOSED_POSITION,
                        RingLayout.RECHECKS))
                .containsExactly(0, 8, 16, 128, 136, 144, 152);
    }

    @Test
    void theArmedEvents() {
        assertThat(List.of(Doorbell.FRAME, Doorbell.ROOM)).containsExactly(1, 2);
    }
}
