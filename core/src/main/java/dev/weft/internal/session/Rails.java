package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts back in order what native UCX spreads over several sockets. It sends each message's first frame on one socket, and
 * deals the later fragments out among that and further ones, its <em>rails</em>. The wire-up takes any one of them. So sockets are found to belong to one session by what they carry: a fragment of its message, or an answer to its request.
 *
 * <p>A fragment that is ahead of its turn stays in its lane, which pauses, so nothing is held for it. That cannot deadlock:
 * each socket keeps the order in which the peer sent, and so the earliest unread fragment is always first in its lane.
 */
public final class Rails {
    /** One sweep may come just after a pause began, or after this worker has made no progress for long. */
    private static final int SWEEPS_BEFORE_TIMEOUT = 3;

    /** What one lane waits for. */
    static final class Wait {
        long id;
        long offset;
        int sweeps;
        boolean pending;
    }

    private final WorkerState worker;
    private final List<LaneReceiver> waiting = new ArrayList<>();
    private EventLoop.@Nullable Timer sweep;

    Rails(WorkerState worker) {
        this.worker = worker;
    }

    /** Takes note of a message's first fragment, whose data ends at an offset. */
    public void onFirstFragment(LaneReceiver receiver, long messageId, long end) {
        receiver.session().lanes.firstFragmentSalt = receiver.salt;
        onFragment(messageId, end);
    }

    /** Resumes the lanes that wait for a message or request to be filled up to an offset. */
    public void onFragment(long id, long end) {
        for (int index = waiting.size() - 1; index >= 0; index--) {
            LaneReceiver receiver = waiting.get(index);
            Wait wait = receiver.railWait();
            if (wait.id == id && wait.offset <= end) {
                forget(receiver);
                receiver.lane.resume();
            }
        }
    }

    /**
     * Finds the message of a fragment, by its id mixed with the {@linkplain LaneReceiver#salt salt} of the lane on which it
     * began. If that is another session's lane, the two sessions become one.
     */
    public <M> @Nullable M find(LaneReceiver receiver, LongMap<M> assemblies, long messageId) {
        M own = assemblies.get(messageId ^ receiver.salt);
        return own != null || !mayBeSpread(receiver) ? own : findForRail(receiver, assemblies, messageId);
    }

    private <M> @Nullable M findForRail(LaneReceiver rail, LongMap<M> assemblies, long messageId) {
        if (knowsFirstSocket(rail.session())) {
            return messageOf(rail.session(), assemblies, messageId);
        }
        for (int slot = 0; slot < worker.sessions.slots(); slot++) {
            Session session = worker.sessions.at(slot);
            M message = session == null ? null : messageOf(session, assemblies, messageId);
            if (session != null && message != null && merge(rail, session)) {
                return message;
            }
        }
        return null;
    }

    private static <M> @Nullable M messageOf(Session session, LongMap<M> assemblies, long messageId) {
        long salt = session.lanes.firstFragmentSalt;
        return salt == 0 ? null : assemblies.get(messageId ^ salt);
    }

    /** Has an anonymous lane join the session whose request its frame answers, if that admits it. */
    void joinByAnswer(LaneReceiver receiver, Session asker) {
        if (mayBeSpread(receiver) && asker.lanes.admitsRails(receiver.session().lanes)) {
            receiver.moveTo(asker);
        }
    }

    private static boolean knowsFirstSocket(Session session) {
        return session.lanes.firstFragmentSalt != 0;
    }

    /** Unites a rail's session with the one that has its message. One of them must be anonymous, and gives way. */
    private static boolean merge(LaneReceiver rail, Session holder) {
        Session own = rail.session();
        if (own.isAnonymous() && holder.lanes.admitsRails(own.lanes)) {
            rail.moveTo(holder);
        } else if (!own.isAnonymous() && holder.isAnonymous() && own.lanes.admitsRails(holder.lanes)) {
            holder.lanes.moveTo(own);
        } else {
            return false;
        }
        return true;
    }

    private boolean mayBeSpread(LaneReceiver receiver) {
        return receiver.session().lanes.mayHaveRails()
                && !receiver.lane.isMultiplexed()
                && !worker.settings.config().isSecured();
    }

    /**
     * Pauses a lane until a message or request has been filled up to the offset of the fragment that is being delivered.
     *
     * @param hasBegun whether the message's first fragment has come, or the request is known
     * @return {@link LaneEvents#REFUSED}
     * @throws MalformedException if no other lane can bring what is missing
     */
    public int awaitTurn(LaneReceiver receiver, long id, long offset, boolean hasBegun) {
        if (!mayBeSpread(receiver) || (!hasBegun && receiver.session().lanes.firstFragmentSalt == receiver.salt)) {
            throw new MalformedException("a fragment at offset " + offset + " does not continue any message");
        }
        pause(receiver, id, offset);
        return LaneEvents.REFUSED;
    }

    /**
     * Pauses a lane whose frame has overtaken the wire-up on another, and so cannot be answered yet.
     *
     * @return whether the frame must be refused
     */
    public boolean awaitsPeerId(LaneReceiver receiver) {
        if (receiver.session().remoteId() != 0 || !mayBeSpread(receiver)) {
            return false;
        }
        pause(receiver, receiver.session().id, 0);
        return true;
    }

    void onPeerId(Session session) {
        onFragment(session.id, 0);
    }

    private void pause(LaneReceiver receiver, long id, long offset) {
        Wait wait = receiver.railWait();
        wait.id = id;
        wait.offset = offset;
        wait.sweeps = 0;
        if (!wait.pending) {
            wait.pending = true;
            waiting.add(receiver);
        }
        receiver.uncountFrame();
        startSweep();
    }

    void forget(LaneReceiver receiver) {
        receiver.railWait().pending = false;
        waiting.remove(receiver);
    }

    private void startSweep() {
        if (sweep == null) {
            sweep = worker.loop.newTimer(this::endHopelessWaits);
        }
        if (!sweep.isPending()) {
            sweep.start(worker.settings.get(Keys.CONNECT_TIMEOUT) / SWEEPS_BEFORE_TIMEOUT);
        }
    }

    /** A paused lane does not see its own end, and the end of a socket that has not joined it is not its session's. */
    private void endHopelessWaits() {
        for (LaneReceiver receiver : List.copyOf(waiting)) {
            Wait wait = receiver.railWait();
            wait.sweeps = mayGetItsTurn(receiver) ? 0 : wait.sweeps + 1;
            if (wait.pending && wait.sweeps >= SWEEPS_BEFORE_TIMEOUT) {
                receiver.endSession(
                        Status.TIMED_OUT.withDetail(
                                "what precedes a native peer's fragment did not come within "
                                        + worker.settings.describe(Keys.CONNECT_TIMEOUT)
                                        + "; one of its sockets is lost, or comes from an IP address that its worker address lacks"));
            }
        }
        if (!waiting.isEmpty()) {
            startSweep();
        }
    }

    private boolean mayGetItsTurn(LaneReceiver receiver) {
        LaneSet lanes = receiver.session().lanes;
        return worker.budget.hasPausedLane()
                || lanes.anyMatch(other -> !other.awaitsTurn() && !lanes.isSendLane(other));
    }
}
