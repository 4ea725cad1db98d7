package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupFrames;
import dev.weft.internal.wire.GroupStart;
import dev.weft.internal.wire.MalformedException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** One real lane of a group. It takes that lane's events. */
final class Member implements LaneEvents {
    /** What the peer's host has done, during the latest tick, with the bytes that have left this process. */
    enum Delivery {
        DONE,
        MOVING,
        STUCK
    }

    /** Stands for the position of a lane's next frame until the peer has said what that is. */
    static final long NO_POSITION = -1;

    private static final int ACK_DELAYS_PER_TICK = 50;

    /** With one member, acknowledgements only free the log, and need not be frequent. */
    private static final int FRAGMENTS_PER_LONE_ACK = 8;

    final Lane lane;
    final MemberOutput output;
    final int epoch;

    /** The order in which the members have joined, from 0. */
    final int number;

    /** Its frames have been sent again on other members, and it gets no more until it has caught up. */
    boolean suspect;

    private final LaneGroup group;
    private final String description;
    private final EventLoop.Timer ackTimer;

    /** The position of the next frame that arrives. */
    private long next = NO_POSITION;

    private boolean inGroup = true;
    private boolean acksWanted;
    private long arrivedCount;
    private long reportedCount;

    /** Nothing needs doing about arrivals below this count. */
    private long quietBelow;

    private long countAtLastLook;
    private long heardNanos;
    private Delivery delivery = Delivery.DONE;
    private long takenAtLastTick;

    /** Where its frames that come too early are appended, or null. */
    @Nullable
    Chunk earlyFrames;

    /** What its lane reads long frames into, kept for reuse. */
    @Nullable
    ReceiveTarget directRead;

    @SuppressWarnings("this-escape")
    Member(LaneGroup group, Lane lane, int number, int epoch, long sendPosition) {
        this.group = group;
        this.lane = lane;
        this.number = number;
        this.epoch = epoch;
        InetAddress host = lane.peerHost();
        description = host == null ? lane.name() : lane.name() + " to " + host.getHostAddress();
        acksWanted = number > 0;
        output = new MemberOutput(group, this, sendPosition, number > 0);
        ackTimer = group.loop.newTimer(output::sendAck);
        heardNanos = group.loop.nanoTime();
    }

    /** Numbers the frames that follow, on the lane that the group began with. */
    void startAt(long position) {
        next = position;
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        if (group.isEnded()) {
            return CONSUMED;
        }
        try {
            if (FrameId.isGroupFrame(frameId)) {
                onGroupFrame(frameId, body, length);
                return CONSUMED;
            }
            if (next == NO_POSITION) {
                return beforeStart().onFrame(frameId, body, length);
            }
            long position = next;
            next = position + GroupFrames.OVERHEAD + length;
            int verdict = group.receiver.onFrame(this, position, frameId, body, length);
            onArrived(GroupFrames.OVERHEAD + length);
            return verdict;
        } catch (MalformedException violation) {
            group.fail(violation.status());
        } catch (WeftException failure) {
            group.fail(failure.status());
        }
        return YIELD;
    }

    /** Until the peer has started its side, the first lane works as it did without the group. */
    private LaneEvents beforeStart() {
        if (number > 0) {
            throw new MalformedException("a lane that has joined has a frame without a position");
        }
        return group.events();
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        if (group.isEnded() || FrameId.isGroupFrame(frameId)) {
            return null;
        }
        if (next == NO_POSITION) {
            return number > 0 ? null : group.events().receiveTarget(frameId, header, length);
        }
        ReceiveTarget target = group.receiver.receiveTarget(this, next, frameId, header, length);
        if (target != null) {
            next += GroupFrames.OVERHEAD + length;
        }
        return target;
    }

    private void onGroupFrame(int frameId, long body, int length) {
        switch (frameId) {
            case FrameId.GROUP_START -> group.onStart(this, GroupStart.parse(body, length));
            case FrameId.GROUP_SEEK -> {
                group.requireStarted();
                next = GroupFrames.position(body, length, GroupFrames.SEEK_LENGTH);
                acksWanted = GroupFrames.wantsAcks(body);
                quietBelow = 0;
            }
            case FrameId.GROUP_ACK -> {
                long delivered = GroupFrames.position(body, length, GroupFrames.ACK_LENGTH);
                output.onArrived(GroupFrames.count(body));
                group.sender.onAck(this, delivered, GroupFrames.window(body), GroupFrames.discarded(body));
            }
            case FrameId.GROUP_ACK_REQUEST -> {
                group.receiver.acknowledgeAt(GroupFrames.position(body, length, GroupFrames.POSITION_LENGTH));
                arrivedCount += GroupFrames.OVERHEAD + length;
                output.sendAck();
            }
            case FrameId.GROUP_LEAVE -> group.drop(this, LaneGroup.DISMISSED);
            case FrameId.GROUP_PADDING -> onArrived(GroupFrames.OVERHEAD + length);
            case FrameId.GROUP_END ->
                group.onPeerEnded(GroupFrames.position(body, length, GroupFrames.POSITION_LENGTH));
            default -> throw new MalformedException("frame " + frameId + " has no place on a lane that is in a group");
        }
    }

    /** Counts a frame that has arrived whole. */
    void onArrived(int size) {
        arrivedCount += size;
        if (arrivedCount >= quietBelow && inGroup) {
            reviewArrivals();
        }
    }

    private void reviewArrivals() {
        group.keepWatch();
        int fragment = group.fragmentLength();
        long batch = group.members.size() > 1 ? fragment / 2 : (long) FRAGMENTS_PER_LONE_ACK * fragment;
        if (!acksWanted) {
            quietBelow = arrivedCount + batch;
        } else if (arrivedCount - reportedCount >= batch) {
            output.sendAck();
        } else {
            quietBelow = reportedCount + batch;
            if (!ackTimer.isPending()) {
                ackTimer.start(group.tickNanos / ACK_DELAYS_PER_TICK);
            }
        }
    }

    /** Returns the count for an ACK. */
    long reportArrivals() {
        ackTimer.cancel();
        quietBelow = 0;
        reportedCount = arrivedCount;
        return arrivedCount;
    }

    /** Returns how long it has waited for an acknowledgement with no sign of life. It is exact to a tick. */
    long silenceNanos(long now) {
        if (arrivedCount != countAtLastLook) {
            countAtLastLook = arrivedCount;
            heardNanos = now;
        }
        return output.awaitsAck() ? Math.min(now - heardNanos, now - output.waitingSinceNanos()) : 0;
    }

    void reviewDelivery() {
        int undelivered = output.awaitsAck() ? lane.undeliveredBytes() : 0;
        long taken = lane.released() - undelivered;
        delivery = undelivered == 0 ? Delivery.DONE : taken > takenAtLastTick ? Delivery.MOVING : Delivery.STUCK;
        takenAtLastTick = taken;
    }

    Delivery delivery() {
        return delivery;
    }

    boolean isUsable() {
        return !suspect && !output.isLeaving();
    }

    long arrivedCount() {
        return arrivedCount;
    }

    @Override
    public void onWritable() {
        if (inGroup && !group.isEnded()) {
            output.sendOwed();
            group.sender.onWritable();
        }
    }

    @Override
    public void onClosed(Status reason) {
        group.onLost(this, reason);
    }

    /** Sends nothing more by itself. The caller closes the lane. */
    void retire() {
        inGroup = false;
        ackTimer.cancel();
    }

    boolean isInGroup() {
        return inGroup;
    }

    @Override
    public String toString() {
        return "lane " + number + " (" + description + ")";
    }
}
