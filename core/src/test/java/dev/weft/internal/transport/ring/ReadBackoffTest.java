package dev.weft.internal.transport.ring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReadBackoffTest {
    private static final long FAST = ReadBackoff.LONGEST_GAP_NANOS / 2;

    private final ReadBackoff backoff = new ReadBackoff(new RingClock() {
        @Override
        public long nanoTime() {
            return now;
        }

        @Override
        public void onSpinWait() {
            now++;
        }
    });
    private long position;
    private long written;
    private long now;

    @Test
    void aReaderBacksOffBrieflyBehindAFastWriter() {
        assertThat(backsOffAfterSample(Records.SLOT, FAST)).isFalse();
        assertThat(backsOffAfterSample(Records.SLOT, FAST)).isTrue();
        now += ReadBackoff.DURATION_NANOS - 1;
        assertThat(backoff.isRunning(written)).isTrue();
        now++;
        assertThat(backoff.isRunning(written)).isFalse();
    }

    @Test
    void aSlowerWriterIsFollowedCloselyHoweverLongItsFrames() {
        for (int span : new int[] {Records.SLOT, Records.SLOT, RingLayout.TAIL_LENGTH, RingLayout.TAIL_LENGTH}) {
            assertThat(backsOffAfterSample(span, 2 * ReadBackoff.LONGEST_GAP_NANOS))
                    .isFalse();
        }
    }

    @Test
    void anAnswerPreventsABackoffOrEndsIt() {
        backsOffAfterSample(Records.SLOT, FAST);
        written += Records.SLOT;
        assertThat(backsOffAfterSample(Records.SLOT, FAST)).isFalse();
        assertThat(backsOffAfterSample(Records.SLOT, FAST)).isTrue();
        assertThat(backoff.isRunning(written + Records.SLOT)).isFalse();
    }

    @Test
    void aBackoffInWhichNothingArrivedIsNotSoonRepeated() {
        backsOffAfterSample(Records.SLOT, FAST);
        assertThat(backsOffAfterSample(Records.SLOT, FAST)).isTrue();
        backoff.onNothingArrived();
        for (int sample = 0; sample < ReadBackoff.SAMPLES_SKIPPED; sample++) {
            assertThat(backsOffAfterSample(Records.SLOT, FAST)).isFalse();
        }
        assertThat(backsOffAfterSample(Records.SLOT, FAST)).isTrue();
    }

    private boolean backsOffAfterSample(int span, long gapNanos) {
        position += (long) ReadBackoff.FRAMES_PER_SAMPLE * span;
        now += ReadBackoff.FRAMES_PER_SAMPLE * gapNanos;
        return backoff.isDue(position) && backoff.start(position, span, written);
    }
}
