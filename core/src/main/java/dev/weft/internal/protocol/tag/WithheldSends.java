package dev.weft.internal.protocol.tag;

import dev.weft.internal.session.Session;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WithheldFrame;

/**
 * The tagged sends that one session keeps because its peer has no room for them, indexed by tag. The peer hears of each.
 * It may ask for the earliest that matches one of its receives, and take that out of turn. The rest go in order once there
 * is room. {@link WithheldSearch} is the other side.
 */
final class WithheldSends {
    final class Entry extends TagQueue.Entry {
        private final TagSend send;

        private Entry(TagSend send) {
            this.send = send;
            tag = send.tag();
        }

        void remove() {
            entries.remove(this);
        }
    }

    private final Session session;
    private final TagQueue<Entry> entries;

    /** Marks the last reply to a query among the session's priority frames. */
    private long lastReply;

    WithheldSends(Session session) {
        this.session = session;
        entries = new TagQueue<>(session.worker.random.nextLong());
    }

    Entry add(TagSend send) {
        Entry entry = new Entry(send);
        entries.add(entry);
        return entry;
    }

    void onQuery(long body, int length) {
        long tag = WithheldFrame.readQueryTag(body, length);
        // Replies take no credit, so a peer that asked without reading could make them pile up.
        if (!session.priorityFrames.hasSent(lastReply)) {
            throw new MalformedException("the peer sent a query before the last was answered");
        }
        Entry match = entries.find(tag, WithheldFrame.mask(body));
        long reply = session.priorityFrames.begin(FrameId.QUERY_REPLY, WithheldFrame.ENVELOPE_LENGTH);
        if (match == null) {
            WithheldFrame.writeEnvelope(reply, 0, 0, 0);
        } else {
            match.send.writeEnvelope(session, reply);
        }
        session.priorityFrames.commit();
        lastReply = session.priorityFrames.mark();
    }
}
