package dev.weft.internal.session;

import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WordFrame;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Both ends of a drain. The server asks its client to finish, and at last says how many of its messages it has handled. */
public final class Drain {
    private final Session session;
    private boolean announced;
    private boolean finished;
    private long handled;

    // What the peer has said.
    private boolean peerDrains;
    private long handledByPeer = -1;
    private @Nullable Runnable handler;

    Drain(Session session) {
        this.session = session;
    }

    /** Counts an active message that is about to reach its handler, or returns false if none does any more. */
    public boolean admitMessage() {
        if (finished) {
            return false;
        }
        handled++;
        return true;
    }

    /** Asks the peer to finish and close, as soon as it is connected. */
    public void announce() {
        announced = true;
        onConnected();
    }

    void onConnected() {
        if (finished) {
            finish();
        } else if (announced && canTell()) {
            session.priorityFrames.begin(FrameId.DRAIN, 0);
            session.priorityFrames.commit();
        }
    }

    /** Stops handling the peer's active messages, and tells it how many there were. */
    public void finish() {
        finished = true;
        if (canTell()) {
            WordFrame.write(session.priorityFrames.begin(FrameId.DRAINED, WordFrame.LENGTH), handled);
            session.priorityFrames.commit();
        }
    }

    private boolean canTell() {
        return session.isConnected() && !session.isEnded() && session.has(Feature.DRAINING);
    }

    public void onDrain() {
        if (!peerDrains) {
            peerDrains = true;
            session.worker.log.debug(session.peerName() + " is draining");
            scheduleHandler();
        }
    }

    public void onDrained(long body, int length) {
        handledByPeer = WordFrame.read(body, length);
    }

    public void setHandler(Runnable chosen) {
        handler = chosen;
        if (peerDrains) {
            scheduleHandler();
        }
    }

    private void scheduleHandler() {
        session.worker.requests.callbacks.defer(() -> {
            Runnable due = handler;
            handler = null;
            if (due != null && !session.isReleased()) {
                due.run();
            }
        });
    }

    public OptionalLong handledByPeer() {
        return handledByPeer < 0 ? OptionalLong.empty() : OptionalLong.of(handledByPeer);
    }
}
