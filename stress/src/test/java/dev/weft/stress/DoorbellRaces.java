package dev.weft.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.weft.internal.memory.Barriers;
import dev.weft.internal.transport.ring.Doorbell;
import dev.weft.internal.transport.ring.Ordering;
import dev.weft.internal.transport.ring.Recheck;
import java.util.function.BooleanSupplier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZZ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** U19: a writer against a reader that is going to sleep. Either the writer rings, or the reader sees the frame. */
public final class DoorbellRaces {
    private DoorbellRaces() {}

    private static final class Race {
        private final Ring ring = new Ring(Ring.FIRST_RECORDS);
        private final Doorbell writers;
        private final Doorbell readers;

        Race(Ordering ordering) {
            writers = new Doorbell(ring.writing, ring.reading, ordering);
            readers = new Doorbell(ring.reading, ring.writing, ordering);
        }

        boolean sendAndRing() {
            // The first frame is always fenced, and finds out whether the later ones must be.
            boolean rungEarly = writers.mustRing(Doorbell.FRAME);
            ring.awaitOtherActor();
            ring.offer(8, 1);
            return writers.mustRing(Doorbell.FRAME) || rungEarly;
        }

        boolean armAndPoll(BooleanSupplier fence) {
            ring.reader.hasFrame();
            ring.awaitOtherActor();
            readers.arm(Doorbell.FRAME);
            return fence.getAsBoolean() && ring.reader.hasFrame();
        }

        /** The recheck comes after the whole delay, and so would also see a frame that this sees earlier. */
        boolean recheck() {
            long start = System.nanoTime();
            while (!ring.reader.hasFrame() && System.nanoTime() - start < Recheck.DELAY_NANOS) {
                Thread.onSpinWait();
            }
            return ring.reader.hasFrame();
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
            result.r2 = race.armAndPoll(Ordering.FENCE::fence);
        }
    }

    /** The writer has no fence, and the barrier is the reliable one that works within a process. */
    @JCStressTest
    @Outcome(id = "false, false", expect = FORBIDDEN, desc = "The wake-up is lost")
    @Outcome(expect = ACCEPTABLE, desc = "The reader is rung, or stays awake")
    @State
    public static class LocalBarrier {
        static {
            awaitRegistration();
        }

        private final Race race = new Race(Ordering.BARRIER);

        @Actor
        public void write(ZZ_Result result) {
            result.r1 = race.sendAndRing();
        }

        @Actor
        public void sleep(ZZ_Result result) {
            result.r2 = race.armAndPoll(Barriers::local);
        }
    }

    /** The writer has no fence, and the barrier is the one between processes, which the kernel may skip. */
    @JCStressTest
    @Outcome(id = "false, false, false", expect = FORBIDDEN, desc = "The wake-up is lost")
    @Outcome(id = "false, false, true", expect = ACCEPTABLE_INTERESTING, desc = "Only the recheck finds the frame")
    @Outcome(expect = ACCEPTABLE, desc = "The reader is rung, or stays awake")
    @State
    public static class GlobalBarrierAndRecheck {
        static {
            awaitRegistration();
        }

        private final Race race = new Race(Ordering.BARRIER);

        @Actor
        public void write(ZZZ_Result result) {
            result.r1 = race.sendAndRing();
        }

        @Actor
        public void sleep(ZZZ_Result result) {
            result.r2 = race.armAndPoll(Ordering.BARRIER::fence);
            result.r3 = race.recheck();
        }
    }

    /** A writer leaves out its fence only once its process has registered for global barriers. */
    private static void awaitRegistration() {
        Barriers.registerForGlobal();
        long start = System.nanoTime();
        while (!Barriers.isRegisteredForGlobal() || !Barriers.enableLocal()) {
            if (System.nanoTime() - start > 10_000_000_000L) {
                throw new IllegalStateException("this test needs the membarrier system call");
            }
            Thread.onSpinWait();
        }
    }
}
