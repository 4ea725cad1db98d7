package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WireupMessage;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives each lane that a peer has connected an anonymous session. In a secured worker, the peer must authenticate first. */
final class LaneAcceptor {
    /** For a lane that carries native peers' frames, none of which can authenticate. Closing it would end its transport. */
    private static class Discard implements LaneEvents {
        @Override
        public int onFrame(int frameId, long body, int length) {
            return CONSUMED;
        }

        @Override
        public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
            return null;
        }

        @Override
        public void onWritable() {}

        @Override
        public void onClosed(Status reason) {}
    }

    /** Takes the first frame of a lane on a port that is open only for the further lanes of groups. */
    private final class JoinGate extends Discard {
        private final Lane lane;
        private final EventLoop.Timer deadline;

        JoinGate(Lane lane) {
            this.lane = lane;
            deadline = worker.loop.schedule(worker.settings.get(Keys.CONNECT_TIMEOUT), lane::close);
            lane.bind(this);
        }

        @Override
        public int onFrame(int frameId, long body, int length) {
            deadline.cancel();
            if (frameId == FrameId.GROUP_JOIN && length >= GroupJoin.LENGTH) {
                connector.groups.onJoin(lane, GroupJoin.parse(Memory.getBytes(body, length)));
            } else {
                lane.close();
            }
            return CONSUMED;
        }

        @Override
        public void onClosed(Status reason) {
            deadline.cancel();
        }
    }

    private final class PendingLane implements LaneHandshake.Handler {
        private final LaneHandshake handshake;
        private final EventLoop.Timer deadline;

        PendingLane(Lane lane) {
            handshake = new LaneHandshake(connector, lane, false, this);
            deadline = worker.loop.schedule(worker.settings.get(Keys.CONNECT_TIMEOUT), this::close);
        }

        @Override
        public void onAuthenticated(Lane lane, Credentials credentials) {
            forget();
            admit(lane).setCredentials(credentials);
        }

        /** A listener's client has authenticated on its control connection, and only shows that one's token here. */
        @Override
        public boolean takeRequest(Lane lane, long body, int length) {
            try {
                if (!connector.isTiedToControl(WireupMessage.parse(Memory.getBytes(body, length)))) {
                    return false;
                }
            } catch (MalformedException malformed) {
                return false;
            }
            forget();
            admit(lane).onFrame(FrameId.WIREUP, body, length);
            return true;
        }

        @Override
        public void onFailed(Status reason) {
            forget();
            if (reason.equals(Status.AUTHENTICATION_FAILED)) {
                worker.log.warnRarely("lane authentication", "Refused a connection: " + reason.detail());
            }
        }

        void close() {
            forget();
            handshake.close();
        }

        private void forget() {
            deadline.cancel();
            pending.remove(this);
        }
    }

    private final Connector connector;
    private final WorkerState worker;
    private final Set<PendingLane> pending = new LinkedHashSet<>();

    LaneAcceptor(Connector connector) {
        this.connector = connector;
        worker = connector.worker;
    }

    void accept(Lane lane) {
        if (connector.addresses.takesOnlyJoins() && lane.peerHost() != null) {
            new JoinGate(lane);
        } else if (connector.security == null || lane.isEncrypted()) {
            admit(lane);
        } else if (lane.isMultiplexed()) {
            lane.bind(new Discard());
        } else {
            pending.add(new PendingLane(lane));
        }
    }

    private LaneReceiver admit(Lane lane) {
        return new Session(worker, null).lanes.add(lane);
    }

    void close() {
        List.copyOf(pending).forEach(PendingLane::close);
    }
}
