package dev.weft.internal.protocol.tag;

import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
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
    /** After a match, so many receives in a row are asked for at once, without waiting to see whether they last. */
    private static final int PERSISTENCE = 16;

    private final Link link;
    private final TagMatcher matcher;
    private final WithheldSearches searches;
    private final ArrayDeque<Pattern> probes = new ArrayDeque<>();
    private long cursor;
    private int persistence;

    /** The query that is unanswered, if any. */
    private @Nullable Pattern asked;

    /** The number of the receive that it is for, or -1 for a probe. */
    private long askedFor;

    /** Whether something has happened since the query that its reply cannot know of. */
    private boolean outdated;

    /** Whether the peer has answered since it was last held back. Before that, it may still be sending what it kept. */
    private boolean settled;

    // The bits that are set in all, and in any, of the tags that the peer has withheld.
    private long setInAll = -1;
    private long setInAny;

    WithheldSearch(Link link, TagMatcher matcher, WithheldSearches searches) {
        this.link = link;
        this.matcher = matcher;
        this.searches = searches;
    }

    Link link() {
        return link;
    }

    /** Forgets what was found out, because the peer was held back anew, or is no longer. */
    void reset() {
        rewindTo(0);
        settled = false;
        persistence = 0;
        probes.clear();
    }

    void rewindTo(long sequence) {
        cursor = Math.min(cursor, sequence);
        outdated = true;
    }

    boolean isPersistent() {
        return persistence > 0;
    }

    /** Tells whether a receive waits to be asked for, and not for the peer. */
    boolean hasWork() {
        return asked == null && matcher.posted.firstFrom(cursor) != null;
    }

    void addProbes(Collection<Pattern> patterns) {
        if (probes.isEmpty()) {
            probes.addAll(patterns);
        }
    }

    void onWithheld(long tag, long senderId, long length) {
        setInAll &= tag;
        setInAny |= tag;
        if (settled) {
            offer(tag, senderId, length, cursor - 1);
        }
    }

    void onReply(long tag, long senderId, long length) {
        Pattern pattern = asked;
        if (pattern == null || (senderId != 0 && !pattern.matches(tag))) {
            throw new MalformedException("a reply does not answer any query");
        }
        asked = null;
        if (outdated) {
            return;
        }
        settled = true;
        if (askedFor >= 0) {
            // If the receive has gone meanwhile, the message may not be the earliest for the next one.
            if (senderId != 0) {
                offer(tag, senderId, length, askedFor);
            }
            cursor = askedFor + 1;
        } else if (senderId != 0) {
            searches.addSighting(new Sighting(this, pattern, tag, senderId, length));
        }
    }

    /** Takes a message for the earliest receive that matches it, unless that has a higher number than this. */
    private void offer(long tag, long senderId, long length, long latest) {
        for (Operation receive = matcher.posted.find(tag);
                receive != null && receive.sequence <= latest;
                receive = matcher.posted.find(tag)) {
            if (receive.payload.isUsable()) {
                Arrival arrival = take(tag, senderId, length);
                matcher.posted.withdraw(receive);
                matcher.deliver(arrival, receive);
                return;
            }
            matcher.posted.withdraw(receive);
            receive.fail(Payload.UNUSABLE);
        }
    }

    /** Turns a withheld message into an announced one, which is in no queue. */
    Arrival take(long tag, long senderId, long length) {
        Announcement announcement = RendezvousReceiver.record(link, senderId);
        WithheldFrame.writeTake(link.replies.begin(FrameId.TAKE, WithheldFrame.TAKE_LENGTH), senderId);
        link.replies.commit();
        link.grants.onWithheldGone();
        outdated = true;
        persistence = PERSISTENCE;
        searches.onTaken(this, senderId);
        return matcher.newAnnounced(link, announcement, tag, senderId, length);
    }

    /** Sends the next query, if none is unanswered. Unless it is persistent, it leaves receives from this number on. */
    void advance(long firstRecent) {
        while (asked == null) {
            Operation receive = matcher.posted.firstFrom(cursor);
            if (receive != null && (receive.sequence < firstRecent || isPersistent())) {
                if (!ask(receive.tag, receive.mask, receive.sequence)) {
                    cursor = receive.sequence + 1;
                }
            } else if (!probes.isEmpty()) {
                Pattern probe = probes.remove();
                ask(probe.tag(), probe.mask(), -1);
            } else {
                return;
            }
        }
    }

    /** Returns false, and sends nothing, if no withheld tag can match. */
    private boolean ask(long tag, long mask, long sequence) {
        persistence = Math.max(0, persistence - 1);
        if (settled && (((setInAll & ~tag) | (tag & ~setInAny)) & mask) != 0) {
            return false;
        }
        asked = new Pattern(tag, mask);
        askedFor = sequence;
        outdated = false;
        WithheldFrame.writeQuery(link.replies.begin(FrameId.QUERY, WithheldFrame.QUERY_LENGTH), tag, mask);
        link.replies.commit();
        return true;
    }
}
