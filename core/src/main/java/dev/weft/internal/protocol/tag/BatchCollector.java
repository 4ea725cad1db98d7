package dev.weft.internal.protocol.tag;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Segments;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.Requests;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.BatchFrame;
import java.util.Objects;

/**
 * Fills the buffer of a receive batch: first with the matching messages that are waiting, and then, for a round of progress,
 * straight from the lanes.
 */
final class BatchCollector {
    /** A lane is read no further once the batch has this much, so that it is still in the cache for its user. */
    private static final int ENOUGH = 16 * 1024;

    private final TagMatcher matcher;
    private final TagPattern pattern;
    private final BatchBuffer buffer;
    private final BatchBacklogs backlogs;
    private final DefaultRequest copy;

    BatchCollector(Requests requests, TagMatcher matcher, TagPattern pattern, BatchBuffer buffer) {
        this.matcher = matcher;
        this.pattern = pattern;
        this.buffer = buffer;
        backlogs = new BatchBacklogs(requests, matcher, buffer);
        copy = requests.newRequest();
    }

    /**
     * Takes the waiting messages that fit, and returns whether that was all, so that new ones may be {@linkplain #take taken}.
     *
     * @throws WeftException if the batch is empty and the next message can never fit
     */
    boolean takeWaiting() {
        backlogs.advance();
        while (true) {
            ProbeResult withheld = matcher.searches.findResult(null, pattern.tag(), pattern.mask());
            // Taking a withheld message costs its sender no credit, so each peer may have only one in its backlog.
            withheld = withheld != null && backlogs.has(withheld.search().session()) ? null : withheld;
            IncomingMessage waiting =
                    withheld == null ? matcher.probeUnexpected(null, pattern.tag(), pattern.mask()) : null;
            if (withheld == null && waiting == null) {
                return true;
            }
            long length = withheld != null ? withheld.length() : Objects.requireNonNull(waiting).length;
            if (!buffer.fitsWhenEmpty(length)) {
                // The user hears of it only after the peer's earlier messages.
                if (buffer.count() == 0 && (waiting == null || !backlogs.has(waiting.session()))) {
                    throw tooLong(length);
                }
                return false;
            }
            if (waiting == null || waiting.isIncomplete() || backlogs.has(waiting.session())) {
                backlogs.add(matcher.claim(withheld, waiting));
            } else if (!takeWhole(waiting)) {
                return false;
            }
        }
    }

    private WeftException tooLong(long length) {
        return new WeftException(Status.LIMIT_EXCEEDED.withDetail("the next message has " + length
                + " bytes, which is too long for a batch of " + buffer.capacity + "; take it with Worker.receive"));
    }

    private boolean takeWhole(IncomingMessage message) {
        long tag = message.tag;
        int length = (int) message.length;
        long target = buffer.reserve(tag, length, 1);
        if (target == 0) {
            return false;
        }
        matcher.receiveClaimed(matcher.claim(null, message), copy, buffer.segment, target - buffer.base, length);
        buffer.commit(tag, length, 1);
        return true;
    }

    int pending() {
        return backlogs.count();
    }

    boolean matches(long tag) {
        return pattern.matches(tag);
    }

    /**
     * Copies whole messages that have just arrived and match no posted receive, and returns how many it took.
     *
     * @param data of the first, which the others follow as in a {@link BatchFrame}
     */
    int take(Session session, long tag, long data, int length, int count) {
        int taken = matches(tag) && !backlogs.has(session) ? buffer.fitting(tag, length, count) : 0;
        long target = taken == 0 ? 0 : buffer.reserve(tag, length, taken);
        if (target == 0) {
            return 0;
        }
        long bytes = (taken - 1L) * BatchFrame.stride(length) + length;
        Segments.write(data, buffer.segment, target - buffer.base, bytes);
        buffer.commit(tag, length, taken);
        matcher.repostable.onMatched(session, tag);
        return taken;
    }

    /** Tells whether it should get another frame of this length. */
    boolean wantsMore(int frameLength) {
        return buffer.length() < ENOUGH && buffer.length() + BatchFrame.RUN_HEADER + frameLength <= buffer.capacity;
    }
}
