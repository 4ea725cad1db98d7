package dev.weft.internal.bulk;

import dev.weft.Status;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.PendingOperations;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.DataFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.RefusalFrame;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the frames that answer a {@link Fetch}: DATA or GET_REPLY with its bytes, or REFUSAL instead. */
public final class DataFrames {
    private final ObjectPool<Target> targets = new ObjectPool<>(Target::new);

    /** Answers as {@link LaneEvents#onFrame}. */
    public static int onData(LaneReceiver receiver, int frameId, long body, int length) {
        Session session = receiver.sessionOfAnswer(body, length);
        DataFrame.check(length);
        int count = length - DataFrame.HEADER;
        long requestId = DataFrame.requestId(body);
        long offset = DataFrame.offset(body);
        Fetch fetch = fetchOf(session, frameId, body, count);
        if (offset > fetch.transferred()) {
            return session.worker.rails.awaitTurn(receiver, requestId, offset, true);
        }
        fetch.place(session, body + DataFrame.HEADER, count);
        session.worker.rails.onFragment(requestId, offset + count);
        return LaneEvents.CONSUMED;
    }

    /**
     * Returns the place for a long frame, so that the lane can read it straight into the user's buffer; or null if the frame is ahead of its turn.
     */
    public @Nullable ReceiveTarget receiveTarget(LaneReceiver receiver, int frameId, long header, int length) {
        Session session = receiver.sessionOfAnswer(header, length);
        DataFrame.check(length);
        int count = length - DataFrame.HEADER;
        Fetch fetch = fetchOf(session, frameId, header, count);
        if (DataFrame.offset(header) > fetch.transferred()) {
            return null;
        }
        Target target = targets.take();
        target.session = session;
        target.requestId = DataFrame.requestId(header);
        target.position = fetch.transferred();
        target.remaining = count;
        return target;
    }

    /** Tells a Weft peer that one of its requests will get no more data or, with id 0, that a write was refused. */
    public static void refuse(Session session, long requestId, Status reason) {
        RefusalFrame.write(session.priorityFrames.begin(FrameId.REFUSAL, RefusalFrame.LENGTH), requestId, reason);
        session.priorityFrames.commit();
    }

    public static void onRefusal(Session session, long body, int length) {
        long requestId = RefusalFrame.readRequestId(body, length);
        if (requestId == 0) {
            session.flushes.onWriteAnswered(RefusalFrame.reason(body));
        } else if (session.operations.find(requestId) instanceof Refusable refused) {
            refused.onRefused(session, RefusalFrame.reason(body));
            session.flushes.onAnswer();
        } else {
            throw PendingOperations.unexpectedAnswer(requestId);
        }
    }

    private static Fetch fetchOf(Session session, int frameId, long body, int count) {
        long requestId = DataFrame.requestId(body);
        if (!(session.operations.find(requestId) instanceof Fetch fetch) || fetch.dataFrameId() != frameId) {
            throw PendingOperations.unexpectedAnswer(requestId);
        }
        long offset = DataFrame.offset(body);
        boolean mayBeEarly = frameId == FrameId.DATA && !session.isWeft();
        if (offset < fetch.transferred()
                || (offset > fetch.transferred() && !mayBeEarly)
                || count > fetch.expected - offset) {
            throw new MalformedException(count + " bytes arrived for offset " + offset + " of a request that has "
                    + fetch.transferred() + " of " + fetch.expected);
        }
        return fetch;
    }

    /** Looks its fetch up by id for each part of the frame, because that may have failed and been reused in between. */
    private final class Target implements ReceiveTarget {
        @Nullable
        Session session;

        long requestId;
        long position;
        int remaining;

        private @Nullable Fetch fetch() {
            return session != null
                            && session.operations.find(requestId) instanceof Fetch fetch
                            && fetch.transferred() == position
                    ? fetch
                    : null;
        }

        @Override
        public @Nullable MemorySegment segment() {
            Fetch fetch = fetch();
            if (fetch == null || fetch.payload.nativeRun(position) == 0) {
                return null;
            }
            return fetch.payload.runSegment().isReadOnly() ? null : fetch.payload.runSegment();
        }

        @Override
        public long offset() {
            return Objects.requireNonNull(fetch()).payload.runOffset(position);
        }

        @Override
        public long room() {
            return Objects.requireNonNull(fetch()).payload.nativeRun(position);
        }

        @Override
        public void placed(int length) {
            Fetch fetch = fetch();
            if (fetch != null) {
                fetch.onPlaced(Objects.requireNonNull(session), length);
            }
            skip(length);
        }

        @Override
        public void copy(long source, int length) {
            Fetch fetch = fetch();
            if (fetch != null) {
                fetch.place(Objects.requireNonNull(session), source, length);
            }
            skip(length);
        }

        private void skip(int length) {
            position += length;
            remaining -= length;
            if (remaining == 0 && session != null) {
                session.worker.rails.onFragment(requestId, position);
                session = null;
                targets.give(this);
            }
        }
    }
}
