package dev.weft.internal.transport.ring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PacerTest {
    private static final long FAST = Pacer.LONGEST_GAP_NANOS / 2;

    private final Pacer pacer = new Pacer();
    private long position;
    private long written;
    private long now;

    @Test
    void aReaderRestsBrieflyBehindAFastWriter() {
        assertThat(restsAfterStretch(Records.SLOT, FAST)).isFalse();
        assertThat(restsAfterStretch(Records.SLOT, FAST)).isTrue();
        assertThat(pacer.isResting(written, now + Pacer.REST_NANOS - 1)).isTrue();
        assertThat(pacer.isResting(written, now + Pacer.REST_NANOS)).isFalse();
    }

    @Test
    void aSlowerWriterIsFollowedCloselyHoweverLongItsFrames() {
        for (int span : new int[] {Records.SLOT, Records.SLOT, RingLayout.OVERHANG, RingLayout.OVERHANG}) {
            assertThat(restsAfterStretch(span, 2 * Pacer.LONGEST_GAP_NANOS)).isFalse();
        }
    }

    @Test
    void anAnswerPreventsARestOrEndsIt() {
        restsAfterStretch(Records.SLOT, FAST);
        written += Records.SLOT;
        assertThat(restsAfterStretch(Records.SLOT, FAST)).isFalse();
        assertThat(restsAfterStretch(Records.SLOT, FAST)).isTrue();
        assertThat(pacer.isResting(written + Records.SLOT, now)).isFalse();
    }

    @Test
    void aRestInVainIsNotSoonRepeated() {
        restsAfterStretch(Records.SLOT, FAST);
        assertThat(restsAfterStretch(Records.SLOT, FAST)).isTrue();
        pacer.onRestedInVain();
        for (int stretch = 0; stretch < Pacer.PENALTY; stretch++) {
            assertThat(restsAfterStretch(Records.SLOT, FAST)).isFalse();
        }
        assertThat(restsAfterStretch(Records.SLOT, FAST)).isTrue();
    }

    private boolean restsAfterStretch(int span, long gapNanos) {
        position += (long) Pacer.FRAMES_PER_STRETCH * span;
        now += Pacer.FRAMES_PER_STRETCH * gapNanos;
        return pacer.isDue(position) && pacer.startsRest(position, span, written, now);
    }
}
