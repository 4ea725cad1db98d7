package dev.weft.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.weft.internal.transport.ring.RingLayout;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.JZ_Result;

/** A ring's writer against its reader. */
public final class RingRaces {
    private RingRaces() {}

    @JCStressTest
    @Outcome(
            id = {"0, 0", "0, 1", "1, 0", "1, 2"},
            expect = ACCEPTABLE,
            desc = "Whole frames, in order")
    @Outcome(expect = FORBIDDEN, desc = "A frame is torn, repeated or overtaken")
    @State
    public static class Publication {
        private final Ring ring = new Ring(Ring.FIRST_RECORDS);

        @Actor
        public void write() {
            ring.awaitOtherActor();
            ring.offer(120, 1);
            ring.offer(16, 2);
        }

        @Actor
        public void read(JJ_Result result) {
            ring.awaitOtherActor();
            result.r1 = ring.take();
            result.r2 = ring.take();
        }
    }

    /** The ring is full, and the reader is at the frame with which it returns its first credit. */
    @JCStressTest
    @Outcome(
            id = {"1, false", "1, true"},
            expect = ACCEPTABLE,
            desc = "The frame is read before its room is reused")
    @Outcome(expect = FORBIDDEN, desc = "The writer overwrote a frame that was being read")
    @State
    public static class Credit {
        private static final int LENGTH = 504;
        private static final int FRAMES_PER_CREDIT = 16;

        private final Ring ring = new Ring(RingLayout.RESIDENT_LENGTH);

        public Credit() {
            while (ring.offer(LENGTH, 1)) {}
            for (int taken = 1; taken < FRAMES_PER_CREDIT; taken++) {
                ring.take();
            }
        }

        @Actor
        public void write(JZ_Result result) {
            ring.awaitOtherActor();
            for (int attempt = 0; attempt < 2 * FRAMES_PER_CREDIT; attempt++) {
                result.r2 |= ring.offer(LENGTH, 2);
            }
        }

        @Actor
        public void read(JZ_Result result) {
            ring.awaitOtherActor();
            result.r1 = ring.take();
        }
    }
}
