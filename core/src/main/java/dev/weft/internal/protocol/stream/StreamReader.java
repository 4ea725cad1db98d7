package dev.weft.internal.protocol.stream;

import dev.weft.Status;
import dev.weft.internal.memory.ByteQueue;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.QueueNode;
import org.jspecify.annotations.Nullable;

/** The receiving half of one stream. Either bytes wait for receives or receives wait for bytes, never both. */
public final class StreamReader extends QueueNode {

    final Session session;
    private final ReadyStreams ready;
    private final ByteQueue unread;
    private final IntrusiveQueue<StreamReceive> receives = new IntrusiveQueue<>();

    /** What receives fail with once the bytes have run out, or null while more may come. */
    private @Nullable Status end;

    /** Whether the peer has finished the stream, and no receive has said so yet. */
    private boolean endUnreported;

    StreamReader(Session session, ReadyStreams ready) {
        this.ready = ready;
        this.session = session;
        unread = new ByteQueue(session.worker.pool);
        if (session.isReleased()) {
            end = session.refusal();
        } else if (session.isEnded()) {
            endWith(session.status());
        }
    }

    /** Takes the bytes of a STREAM frame, and answers as {@link LaneEvents#onFrame}. */
    public int onData(LaneReceiver receiver, long source, int count) {
        session.grants.charge(count);
        if (end != null) {
            return LaneEvents.CONSUMED;
        }
        boolean awaited = !receives.isEmpty();
        if (!session.account.admit(receiver, count)) {
            return LaneEvents.REFUSED;
        }
        session.traffic.countReceived(count);
        long done = 0;
        for (StreamReceive receive = receives.first(); receive != null && done < count; receive = receives.first()) {
            done += receive.append(source + done, count - done);
            if (receive.hasError() || !receive.fully || receive.remaining() == 0) {
                finish(receive, Status.OK);
            }
        }
        if (done < count) {
            unread.write(source + done, count - done);
            session.account.holdStream(count - done);
            ready.add(this);
        }
        return awaited && receives.isEmpty() ? LaneEvents.YIELD : LaneEvents.CONSUMED;
    }

    void receive(StreamReceive receive) {
        boolean hadBytes = unread.size() > 0;

        while (unread.size() > 0 && receive.remaining() > 0 && !receive.hasError()) {
            long taken = receive.append(unread.front(), unread.frontLength());
            unread.skip(taken);
            session.account.holdStream(-taken);
        }
        if (receive.hasError() || (receive.fully ? receive.remaining() == 0 : hadBytes)) {
            receive.complete(Status.OK);
        } else if (end != null) {
            endUnreported = false;
            receive.complete(end);
        } else {
            receive.reader = this;
            receives.add(receive);
            session.account.setReaderWaiting(true);
            session.grants.reconsider();
        }
        reviewReadiness();
    }

    void finish(StreamReceive receive, Status outcome) {
        receive.unlink();
        receive.reader = null;
        session.account.setReaderWaiting(!receives.isEmpty());
        receive.complete(outcome);
    }

    /** Puts it among the {@link ReadyStreams} or takes it out, as is due. */
    public void reviewReadiness() {
        if (unread.size() > 0 || endUnreported) {
            ready.add(this);
        } else {
            unlink();
        }
    }

    /** Takes a STREAM_END frame. */
    public void onFinished() {
        endUnreported = end == null && receives.isEmpty();
        endWith(Status.END_OF_STREAM);
        reviewReadiness();
    }

    /** Says that no more bytes will come. Those that are here can still be received. */
    public void endWith(Status reason) {
        if (end == null) {
            end = reason.equals(Status.CLOSED_BY_PEER) ? Status.END_OF_STREAM : reason;
        }
        for (StreamReceive receive = receives.first(); receive != null; receive = receives.first()) {
            finish(receive, end);
        }
    }

    /** Cancels the receives and drops the bytes, because the user has closed the endpoint. */
    public void discard() {
        end = null;
        endWith(Status.CANCELLED);
        end = session.refusal();
        session.account.holdStream(-unread.size());
        unread.clear();
        endUnreported = false;
        unlink();
    }

    public ByteQueue unread() {
        return unread;
    }

    long available() {
        return unread.size();
    }
}
