package dev.weft.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.weft.internal.memory.Barriers;
import dev.weft.internal.transport.ring.Doorbell;
import dev.weft.internal.transport.ring.Ordering;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** U19: a writer against a reader that is going to sleep. Either the writer rings, or the reader sees the frame. */
public final class DoorbellRaces {
    private DoorbellRaces() {}

    private static final class Race {
        private final Ring ring = new Ring(Ring.FIRST_RECORDS);
        private final Ordering ordering;
        private final Doorbell writers;
        private final Doorbell readers;

        Race(Ordering ordering) {
            this.ordering = ordering;
            writers = new Doorbell(ring.writing, ring.reading, ordering);
            readers = new Doorbell(ring.reading, ring.writing, ordering);
        }

        boolean sendAndRing() {
            // The first frame is always fenced, and finds out whether the later ones must be.
            boolean rungEarly = writers.mustRing(Doorbell.FRAME);
            ring.meet();
            ring.offer(8, 1);
            return writers.mustRing(Doorbell.FRAME) || rungEarly;
        }

        boolean armAndPoll() {
            ring.reader.hasFrame();
            ring.meet();
            readers.arm(Doorbell.FRAME);
            return ordering.fence() && ring.reader.hasFrame();
        }
    }

    @JCStressTest
    @Outcome(id = "false, false", expect = FORBIDDEN, desc = "The wake-up is lost")
    @Outcome(expect = ACCEPTABLE, desc = "The reader is rung, or stays awake")
    @State
    public static class BothFence {
        private final Race race = new Race(Ordering.FENCE);

        @Actor
        public void write(ZZ_Result result) {
            result.r1 = race.sendAndRing();
        }

        @Actor
        public void sleep(ZZ_Result result) {
            result.r2 = race.armAndPoll();
        }
    }

    @JCStressTest
    @Outcome(id = "false, false", expect = FORBIDDEN, desc = "The wake-up is lost")
    @Outcome(expect = ACCEPTABLE, desc = "The reader is rung, or stays awake")
    @State
    public static class OnlyTheSleeperFences {
        static {
            Barriers.acceptGlobal();
            long start = System.nanoTime();
            while (!Barriers.isReachedByGlobal()) {
                if (System.nanoTime() - start > 10_000_000_000L) {
                    throw new IllegalStateException("this test needs the membarrier system call");
                }
                Thread.onSpinWait();
            }
        }

        private final Race race = new Race(Ordering.BARRIER);

        @Actor
        public void write(ZZ_Result result) {
            result.r1 = race.sendAndRing();
        }

        @Actor
        public void sleep(ZZ_Result result) {
            result.r2 = race.armAndPoll();
        }
    }
}
