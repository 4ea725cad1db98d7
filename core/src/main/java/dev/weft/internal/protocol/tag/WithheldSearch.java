package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.session.Session;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WithheldFrame;
import java.util.ArrayDeque;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Finds matches for posted receives among the {@link WithheldSends} of one peer that is held back.
 *
 * <p>Receives are asked for one at a time, in the order of posting. So none before the {@link #cursor} matches any message
 * that the peer is known to keep, and two things follow. The reply for the receive at the cursor belongs to no earlier
 * receive. And a newly withheld message that a receive before the cursor matches is the earliest one for it.
 */
final class WithheldSearch extends QueueNode {
    /** After a match, so many further receives are asked for at once, instead of after a tick of waiting. */
    private static final int IMMEDIATE_QUERIES = 16;

    private final Session session;
    private final TagMatcher matcher;
    private final WithheldSearches searches;
    private final ArrayDeque<TagPattern> probes = new ArrayDeque<>();
    private long cursor;
    private int immediateQueries;

    /** The query that is unanswered, if any. */
    private @Nullable TagPattern asked;

    /** The number of the receive that it is for, or -1 for a probe. */
    private long askedFor;

    /** Whether something has happened since the query that its reply cannot know of. */
    private boolean outdated;

    /** Whether the peer has answered since it was last held back. Before that, it may still be sending what it kept. */
    private boolean answered;

    // The bits that are set in all, and in any, of the tags that the peer has withheld.
    private long setInAll = -1;
    private long setInAny;

    WithheldSearch(Session session, TagMatcher matcher, WithheldSearches searches) {
        this.session = session;
        this.matcher = matcher;
        this.searches = searches;
    }

    Session session() {
        return session;
    }

    /** Forgets what was found out, because the peer was held back anew, or is no longer. */
    void reset() {
        rewindTo(0);
        answered = false;
        immediateQueries = 0;
        probes.clear();
    }

    void rewindTo(long sequence) {
        cursor = Math.min(cursor, sequence);
        outdated = true;
    }

    boolean isImmediate() {
        return immediateQueries > 0;
    }

    /** Tells whether a receive waits to be asked for, and not for the peer. */
    boolean hasWork() {
        return asked == null && matcher.posted.firstFrom(cursor) != null;
    }

    void addProbes(Collection<TagPattern> patterns) {
        if (probes.isEmpty()) {
            probes.addAll(patterns);
        }
    }

    void onWithheld(long tag, long senderId, long length) {
        setInAll &= tag;
        setInAny |= tag;
        if (answered) {
            offer(tag, senderId, length, cursor - 1);
        }
    }

    void onReply(long tag, long senderId, long length) {
        TagPattern pattern = asked;
        if (pattern == null || (senderId != 0 && !pattern.matches(tag))) {
            throw new MalformedException("a reply does not answer any query");
        }
        asked = null;
        if (outdated) {
            return;
        }
        answered = true;
        if (askedFor >= 0) {
            // If the receive has gone meanwhile, the message may not be the earliest for the next one.
            if (senderId != 0) {
                offer(tag, senderId, length, askedFor);
            }
            cursor = askedFor + 1;
        } else if (senderId != 0) {
            searches.addResult(new ProbeResult(this, pattern, tag, senderId, length));
        }
    }

    /** Takes a message for the earliest receive that matches it, unless that has a higher number than this. */
    private void offer(long tag, long senderId, long length, long latest) {
        for (TagReceive receive = matcher.posted.find(session, tag);
                receive != null && receive.sequence <= latest;
                receive = matcher.posted.find(session, tag)) {
            if (receive.payload.isUsable()) {
                IncomingMessage message = take(tag, senderId, length);
                matcher.posted.withdraw(receive);
                matcher.deliver(message, receive);
                return;
            }
            matcher.posted.withdraw(receive);
            receive.fail(Payload.UNUSABLE);
        }
    }

    /** Turns a withheld message into an announced one, which is in no queue. */
    IncomingMessage take(long tag, long senderId, long length) {
        Announcement announcement = matcher.rendezvous.add(session, senderId);
        WithheldFrame.writeTake(session.priorityFrames.begin(FrameId.TAKE, WithheldFrame.TAKE_LENGTH), senderId);
        session.priorityFrames.commit();
        session.grants.onWithheldGone();
        outdated = true;
        immediateQueries = IMMEDIATE_QUERIES;
        searches.onTaken(this, senderId);
        return matcher.messages.newAnnounced(session, announcement, tag, senderId, length);
    }

    /** Sends the next query, if none is unanswered. Unless it is immediate, receives from this number on are left for later. */
    void advance(long firstRecent) {
        while (asked == null) {
            TagReceive receive = matcher.posted.firstFrom(cursor);
            if (receive != null && (receive.sequence < firstRecent || isImmediate())) {
                if ((receive.from != null && receive.from != session)
                        || !ask(receive.tag, receive.mask, receive.sequence)) {
                    cursor = receive.sequence + 1;
                }
            } else if (!probes.isEmpty()) {
                TagPattern probe = probes.remove();
                ask(probe.tag(), probe.mask(), -1);
            } else {
                return;
            }
        }
    }

    /** Returns false, and sends nothing, if no withheld tag can match. */
    private boolean ask(long tag, long mask, long sequence) {
        immediateQueries = Math.max(0, immediateQueries - 1);
        if (answered && (((setInAll & ~tag) | (tag & ~setInAny)) & mask) != 0) {
            return false;
        }
        asked = new TagPattern(tag, mask);
        askedFor = sequence;
        outdated = false;
        WithheldFrame.writeQuery(session.priorityFrames.begin(FrameId.QUERY, WithheldFrame.QUERY_LENGTH), tag, mask);
        session.priorityFrames.commit();
        return true;
    }
}
