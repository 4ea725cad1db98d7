package dev.weft.internal.protocol.rendezvous;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.DataFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.RefusalFrame;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Places the data that a rendezvous receive or a get has asked for. */
public final class Fetches {
    private Fetches() {}

    /** Takes a DATA or GET_REPLY frame. */
    public static void onData(Link link, int frameId, long body, int length) {
        DataFrame.check(length);
        int count = length - DataFrame.HEADER;
        place(link, destination(link, frameId, body, count), body + DataFrame.HEADER, count);
    }

    /** Returns the place for a long DATA or GET_REPLY frame. */
    public static ReceiveTarget receiveTarget(Inlet inlet, int frameId, long header, int length) {
        DataFrame.check(length);
        int count = length - DataFrame.HEADER;
        Operation fetch = destination(inlet.link(), frameId, header, count);
        if (inlet.landing == null) {
            inlet.landing = new Place();
        }
        ((Place) inlet.landing).prepare(inlet.link(), fetch, count);
        return inlet.landing;
    }

    /** Tells a Weft peer that a request of its will get no more data, or with id 0 that a write was refused. */
    public static void refuse(Link link, long requestId, Status reason) {
        RefusalFrame.write(link.replies.begin(FrameId.REFUSAL, RefusalFrame.LENGTH), requestId, reason);
        link.replies.commit();
    }

    public static void onRefusal(Link link, long body, int length) {
        long requestId = RefusalFrame.readRequestId(body, length);
        if (requestId == 0) {
            link.flushes.onWriteAnswered(RefusalFrame.reason(body));
        } else {
            Operation fetch = link.expect(requestId, Stage.FETCHING);
            if (isMessage(fetch)) {
                RendezvousReceiver.finish(link, fetch, RefusalFrame.reason(body));
            } else {
                fetch.fail(RefusalFrame.reason(body));
            }
            link.flushes.onAnswer();
        }
    }

    /** Takes a piece that the lane's device has read: in place already, or else at {@code data}. */
    public static void onRead(Link link, Operation fetch, long data, int length) {
        if (data == 0) {
            advance(link, fetch, length);
        } else {
            place(link, fetch, data, length);
        }
    }

    private static Operation destination(Link link, int frameId, long body, int count) {
        long requestId = DataFrame.requestId(body);
        Operation fetch = link.expect(requestId, Stage.FETCHING);
        OperationKind kind = fetch.kind();
        if (kind == OperationKind.ATOMIC || (kind == OperationKind.GET) != (frameId == FrameId.GET_REPLY)) {
            throw Link.unexpectedAnswer(requestId);
        }
        long offset = DataFrame.offset(body);
        if (offset != fetch.moved || count > fetch.expected - offset) {
            throw new MalformedException(count + " bytes arrived for offset " + offset + " of a " + kind + " that has "
                    + fetch.moved + " of " + fetch.expected);
        }
        return fetch;
    }

    private static void place(Link link, Operation fetch, long source, int count) {
        // The peer cannot be stopped, so an unusable buffer fails its request only after the last byte.
        if (!fetch.payload.write(fetch.moved, source, count)) {
            fetch.spoil(Payload.UNUSABLE);
        }
        advance(link, fetch, count);
    }

    private static void advance(Link link, Operation fetch, int count) {
        fetch.moved += count;
        link.fetchedBytes += count;
        link.traffic.bytesReceived += count;
        if (fetch.moved < fetch.expected) {
            return;
        }
        if (isMessage(fetch)) {
            RendezvousReceiver.onFetched(link, fetch);
        } else {
            fetch.complete();
            link.flushes.onAnswer();
        }
    }

    private static boolean isMessage(Operation fetch) {
        return fetch.kind() == OperationKind.RECEIVE || fetch.kind() == OperationKind.ACTIVE_RECEIVE;
    }

    /** Looks its request up by id for each piece, because the request may have failed and been reused meanwhile. */
    private static final class Place implements ReceiveTarget {
        private @Nullable Link link;
        private long requestId;
        private long position;
        private int remaining;

        void prepare(Link link, Operation fetch, int count) {
            this.link = link;
            requestId = link.publish(fetch);
            position = fetch.moved;
            remaining = count;
        }

        private @Nullable Operation fetch() {
            Operation fetch = link == null ? null : link.find(requestId);
            return fetch != null && fetch.moved == position ? fetch : null;
        }

        @Override
        public @Nullable MemorySegment segment() {
            Operation fetch = fetch();
            boolean fits = fetch != null && fetch.payload.nativeRun(position) >= Math.max(1, remaining);
            return fetch != null && fits && !fetch.payload.runSegment().isReadOnly()
                    ? fetch.payload.runSegment()
                    : null;
        }

        @Override
        public long offset() {
            return Objects.requireNonNull(fetch()).payload.runOffset(position);
        }

        @Override
        public void placed(int length) {
            Operation fetch = take(length);
            if (fetch != null && link != null) {
                advance(link, fetch, length);
            }
        }

        @Override
        public void copy(long source, int length) {
            Operation fetch = take(length);
            if (fetch != null && link != null) {
                place(link, fetch, source, length);
            }
        }

        private @Nullable Operation take(int length) {
            Operation fetch = fetch();
            position += length;
            remaining -= length;
            return fetch;
        }
    }
}
