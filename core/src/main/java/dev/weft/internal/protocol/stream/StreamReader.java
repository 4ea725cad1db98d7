package dev.weft.internal.protocol.stream;

import dev.weft.Status;
import dev.weft.internal.memory.ByteQueue;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.EndpointFrame;
import org.jspecify.annotations.Nullable;

/** The receiving half of one stream. Either bytes wait for receives or receives wait for bytes, never both. */
public final class StreamReader {
    /** The variant of a receive that waits until its buffer is full. */
    static final int FULLY = 1;

    private final Link link;
    private final ByteQueue unread;
    private final IntrusiveQueue<Operation> receives = new IntrusiveQueue<>();

    /** What receives fail with once the bytes have run out, or null while more may come. */
    private @Nullable Status end;

    StreamReader(Link link) {
        this.link = link;
        unread = new ByteQueue(link.hub.pool);
        if (link.isReleased()) {
            end = link.refusal();
        } else if (link.isEnded()) {
            endWith(link.status());
        }
    }

    public static StreamReader of(Link link) {
        return LinkStream.of(link).reader;
    }

    /** Takes a STREAM frame, and answers as {@link LaneEvents#onFrame}. */
    public static int onData(Inlet inlet, long body, int length) {
        Link link = inlet.named(EndpointFrame.readEndpointId(body, length));
        return of(link).absorb(inlet, body + EndpointFrame.HEADER, length - EndpointFrame.HEADER);
    }

    private int absorb(Inlet inlet, long source, int count) {
        link.grants.arrive(count);
        if (end != null) {
            return LaneEvents.CONSUMED;
        }
        boolean awaited = !receives.isEmpty();
        if (!link.account.admit(inlet, count)) {
            return LaneEvents.REFUSED;
        }
        link.traffic.countReceived(count);
        long done = 0;
        for (Operation receive = receives.first(); receive != null && done < count; receive = receives.first()) {
            done += place(receive, source + done, count - done);
            if (receive.isSpoiled() || receive.variant != FULLY || receive.moved == receive.payload.length()) {
                finish(receive);
            }
        }
        if (done < count) {
            unread.write(source + done, count - done);
            link.account.holdStream(count - done);
        }
        return awaited && receives.isEmpty() ? LaneEvents.YIELD : LaneEvents.CONSUMED;
    }

    void receive(Operation receive, int variant) {
        receive.variant = variant;
        boolean hadBytes = unread.size() > 0;
        long capacity = receive.payload.length();
        while (unread.size() > 0 && receive.moved < capacity && !receive.isSpoiled()) {
            long taken = place(receive, unread.front(), unread.frontLength());
            unread.skip(taken);
            link.account.holdStream(-taken);
        }
        if (receive.isSpoiled() || (variant == FULLY ? receive.moved == capacity : hadBytes)) {
            receive.complete();
        } else if (end != null) {
            receive.fail(end);
        } else {
            receive.stage = Stage.READING;
            receives.add(receive);
            link.readerWaits = true;
            link.grants.reconsider();
        }
    }

    /** Copies what fits. Bytes that meet an unusable buffer stay for the next receive. */
    private static long place(Operation receive, long source, long count) {
        long fitting = Math.min(count, receive.payload.length() - receive.moved);
        if (!receive.payload.write(receive.moved, source, fitting)) {
            receive.spoil(Payload.UNUSABLE);
            return 0;
        }
        receive.moved += fitting;
        return fitting;
    }

    public void cancel(Operation receive) {
        receive.spoil(Status.CANCELLED);
        finish(receive);
    }

    private void finish(Operation receive) {
        receive.unlink();
        link.readerWaits = !receives.isEmpty();
        receive.complete();
    }

    /** Says that no more bytes will come. Those that are here can still be received. */
    public void endWith(Status reason) {
        if (end == null) {
            end = reason.equals(Status.CLOSED_BY_PEER) ? Status.END_OF_STREAM : reason;
        }
        for (Operation receive = receives.first(); receive != null; receive = receives.first()) {
            receive.spoil(end);
            finish(receive);
        }
    }

    /** Cancels the receives and drops the bytes, because the user has closed the endpoint. */
    public void abandon() {
        end = null;
        endWith(Status.CANCELLED);
        end = link.refusal();
        link.account.holdStream(-unread.size());
        unread.clear();
    }

    public ByteQueue unread() {
        return unread;
    }

    long available() {
        return unread.size();
    }
}
