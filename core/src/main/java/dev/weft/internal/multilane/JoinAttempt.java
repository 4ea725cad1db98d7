package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One try at connecting a further lane: to a data port of the peer, or to the listener that the session came through. */
final class JoinAttempt implements LaneEvents, ControlConnection.Events {
    /** Gets one call, from inside an event, unless the attempt is closed first. */
    interface Handler {
        /** Must bind or close the lane. */
        void onReply(JoinAttempt attempt, Lane lane, GroupJoin reply);

        void onFailed(JoinAttempt attempt, Status reason);
    }

    final Link link;
    final GroupJoin request;

    private final Handler handler;
    private final EventLoop.Timer deadline;
    private @Nullable ControlConnection control;
    private @Nullable Lane lane;
    private boolean requested;

    /** @throws WeftException if it fails at once */
    JoinAttempt(LaneGroup group, Fabric fabric, Link link, GroupJoin request, Handler handler) {

        this.link = link;
        this.request = request;
        this.handler = handler;
        if (link.route != null) {
            use(link.route.connect());
        } else {
            control = fabric.connectionManager().connect(Objects.requireNonNull(group.plan.listener()));
            control.bind(this);
        }
        deadline = group.loop.schedule(link.timeoutNanos(), () -> onClosed(Status.TIMED_OUT));
    }

    private void use(Lane connecting) {
        lane = connecting;
        connecting.bind(this);
    }

    @Override
    public void onConnected() {
        ControlConnection connected = Objects.requireNonNull(control);
        connected.send(GroupJoin.CONTROL_STATUS, request.toBytes());
        requested = true;
        control = null;
        use(connected.toLane());
    }

    @Override
    public void onMessage(int status, byte[] data) {
        onClosed(Status.PROTOCOL_ERROR);
    }

    @Override
    public void onWritable() {
        Lane connected = Objects.requireNonNull(lane);
        byte[] bytes = request.toBytes();
        long body = requested ? 0 : connected.reserve(FrameId.GROUP_JOIN, bytes.length);
        if (body != 0) {
            Memory.putBytes(body, bytes);
            connected.commit();
            requested = true;
        }
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        GroupJoin reply;
        try {
            if (frameId != FrameId.GROUP_JOIN_REPLY) {
                throw new MalformedException("the answer to a join is frame " + frameId);
            }
            reply = GroupJoin.parse(Memory.getBytes(body, length));
        } catch (MalformedException violation) {
            onClosed(violation.status());
            return YIELD;
        }
        deadline.cancel();
        handler.onReply(this, Objects.requireNonNull(lane), reply);
        return CONSUMED;
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        return null;
    }

    @Override
    public void onClosed(Status reason) {
        close();
        handler.onFailed(this, reason);
    }

    /** Tells whether the peer may have taken the lane, and closed others for it. */
    boolean isRequested() {
        return requested;
    }

    void close() {
        deadline.cancel();
        if (control != null) {
            control.close();
        }
        if (lane != null) {
            lane.close();
        }
    }
}
