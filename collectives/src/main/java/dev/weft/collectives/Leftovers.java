package dev.weft.collectives;

import dev.weft.Request;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** Drops the messages of closed and broken groups, which would fill their senders' shares of the worker's budget. */
final class Leftovers {
    /** Dropping a long message lets its send succeed, so a sender that waits gets the time to learn the truth first. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Worker worker;
    private final Request earliest;
    private boolean seen;
    private long seenSince;

    Leftovers(Worker worker) {
        this.worker = worker;
        earliest = worker.newRequest();
    }

    void sweep(IntPredicate isDead) {
        boolean found = isEarliestDead(isDead);
        if (found && !seen) {
            seenSince = System.nanoTime();
        }
        seen = found;
        if (found && System.nanoTime() - seenSince > GRACE_NANOS) {
            seen = false;
            do {
                drop(Tags.context(earliest.tag()));
            } while (isEarliestDead(isDead));
        }
    }

    private boolean isEarliestDead(IntPredicate isDead) {
        return worker.probe(0, Worker.MASK_ANY, earliest) && isDead.test(Tags.context(earliest.tag()));
    }

    void drop(int context) {
        for (TaggedMessage message;
                (message = worker.claim(Tags.ofTransfer(context, 0, 0), Tags.CONTEXT_MASK)) != null; ) {
            message.receive(MemorySegment.ofArray(new byte[0]));
        }
    }
}
