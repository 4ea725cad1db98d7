package dev.weft.internal.multilane;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupFrames;
import dev.weft.internal.wire.MalformedException;
import org.jspecify.annotations.Nullable;

/** What one member sends: the group's own frames, and the session's frames with a record of which those were. */
final class MemberOutput {
    /** A new member is measured with so many fragments of padding, since a slow one would hold real frames up. */
    private static final int PROBE_FRAGMENTS = 16;

    private static final int SAMPLES_PER_TICK = 12;

    /** A member that is passed over for so many ticks of bulk is measured again, or one bad sample could idle it for good. */
    private static final int TICKS_WITHOUT_SAMPLE = 20;

    final Throughput throughput;

    /** The runs that the lane still holds, and those that have left it and may not have arrived. */
    private final IntrusiveQueue<Run> held = new IntrusiveQueue<>();

    private final IntrusiveQueue<Run> underWay = new IntrusiveQueue<>();

    private final LaneGroup group;
    private final Member member;
    private final Lane lane;
    private final int fragmentLength;

    /** The latest run, while it may grow. */
    private @Nullable Run open;

    private boolean openIsHeld;

    // The group's own frames that wait for room.
    private boolean owes;
    private int firstFrameId;
    private byte @Nullable [] firstFrame;
    private boolean ackOwed;
    private boolean requestOwed;
    private int paddingOwed;
    private boolean leaving;
    private boolean left;

    // What the peer takes the next frame's position to be, and whether it acknowledges regularly.
    private long next;
    private boolean wantsAcks;

    private long count;
    private long arrivedCount;

    /** The count after the latest ACK_REQUEST. */
    private long requestedCount;

    /** When it last had an acknowledgement, or began to wait for one. */
    private long waitingSinceNanos;

    private boolean probed;
    private boolean probing;
    private int ticksWithoutSample;
    private long carriedCount;

    // The ACK_REQUEST that is being timed, and the shortest time that one has taken.
    private long timedCount;
    private long timedSinceNanos;
    private long roundTripNanos = Long.MAX_VALUE;

    /** When the latest ACK came that counted more. */
    private long answeredNanos;

    MemberOutput(LaneGroup group, Member member, long next, boolean wantsAcks) {
        this.group = group;
        this.member = member;
        this.next = next;
        this.wantsAcks = wantsAcks;
        lane = member.lane;
        fragmentLength = group.fragmentLength();
        throughput = new Throughput(group.tickNanos / SAMPLES_PER_TICK);
    }

    /** Sends a frame before all others. */
    void sendFirst(int frameId, byte[] body) {
        firstFrameId = frameId;
        firstFrame = body;
        sendOwed();
    }

    void sendAck() {
        ackOwed = true;
        sendOwed();
    }

    void requestAck() {
        requestOwed = true;
        sendOwed();
    }

    /** Asks for an acknowledgement, unless it is timing one already. */
    void timeRoundTrip() {
        if (timedCount <= arrivedCount) {
            requestAck();
        }
    }

    /** Sends LEAVE, and then nothing more. The request before it lets a lane that dies meanwhile be noticed. */
    void leave() {
        leaving = true;
        paddingOwed = 0;
        requestAck();
    }

    /** Starts to measure it, unless it has been. */
    void probe() {
        if (!probed) {
            probed = true;
            probing = true;
            paddingOwed = PROBE_FRAGMENTS;
            sendOwed();
        }
    }

    /** Counts a tick in which its group has sent bulk over several members. */
    void onBulkSent() {
        if (++ticksWithoutSample >= TICKS_WITHOUT_SAMPLE && member.isUsable()) {
            ticksWithoutSample = 0;
            probed = false;
            probe();
        }
    }

    /** Sends what it can of the group's own frames, and returns whether that was all. */
    boolean sendOwed() {
        owes = left || !(sendFirstFrame() && sendOwedAck() && sendPadding() && sendOwedRequest());
        if (leaving && !owes) {
            left = lane.reserve(FrameId.GROUP_LEAVE, 0) != 0;
            if (left) {
                lane.commit();
            }
            owes = true;
        }
        return !owes;
    }

    private boolean sendFirstFrame() {
        if (firstFrame != null) {
            long body = lane.reserve(firstFrameId, firstFrame.length);
            if (body == 0) {
                return false;
            }
            Memory.putBytes(body, firstFrame);
            lane.commit();
            firstFrame = null;
        }
        return true;
    }

    private boolean sendOwedAck() {
        if (ackOwed) {
            long body = lane.reserve(FrameId.GROUP_ACK, GroupFrames.ACK_LENGTH);
            if (body == 0) {
                return false;
            }
            GroupReceiver receiver = group.receiver;
            GroupFrames.writeAck(
                    body, receiver.delivered(), member.reportArrivals(), receiver.window(), receiver.discarded());
            lane.commit();
            ackOwed = false;
        }
        return true;
    }

    private boolean sendPadding() {
        for (; paddingOwed > 0; paddingOwed--) {
            long body = lane.reserve(FrameId.GROUP_PADDING, fragmentLength);
            if (body == 0) {
                return false;
            }
            // The lane's buffer may hold what was sent to another peer.
            Memory.clear(body, fragmentLength);
            lane.commit();
            count(GroupFrames.OVERHEAD + fragmentLength);
            requestOwed |= paddingOwed == 1;
        }
        return true;
    }

    private boolean sendOwedRequest() {
        if (requestOwed) {
            long body = lane.reserve(FrameId.GROUP_ACK_REQUEST, GroupFrames.POSITION_LENGTH);
            if (body == 0) {
                return false;
            }
            GroupFrames.writePosition(body, group.sender.awaited());
            lane.commit();
            startWaiting();
            count(GroupFrames.OVERHEAD + GroupFrames.POSITION_LENGTH);
            requestedCount = count;
            if (timedCount <= arrivedCount) {
                timedCount = count;
                timedSinceNanos = group.loop.nanoTime();
            }
            requestOwed = false;
        }
        return true;
    }

    /** Reserves the frame at a position, as {@link Lane#reserve} does. */
    long reserve(long position, boolean logged, int frameId, int length) {
        boolean ready = !owes && position == next && logged == wantsAcks;
        return ready || prepare(position, logged) ? lane.reserve(frameId, length) : 0;
    }

    private boolean prepare(long position, boolean logged) {
        if (!sendOwed()) {
            return false;
        }
        if (position != next || logged != wantsAcks) {
            long body = lane.reserve(FrameId.GROUP_SEEK, GroupFrames.SEEK_LENGTH);
            if (body == 0) {
                return false;
            }
            GroupFrames.writeSeek(body, position, logged);
            // The frame that follows takes it along.
            lane.commitDeferred();
            startWaiting();
            next = position;
            wantsAcks = logged;
            open = null;
        }
        return true;
    }

    /** Records the frame that the lane has just been given. */
    void onCommitted(int size, boolean released) {
        count(size);
        long start = next;
        next = start + size;
        if (released && !held.isEmpty()) {
            collectReleased();
        }
        boolean holds = !released || !held.isEmpty();
        if (!holds && !wantsAcks) {
            open = null;
            return;
        }
        Run run = open;
        if (run == null || holds != openIsHeld || start - run.start >= fragmentLength) {
            run = begin(start, holds);
        }
        run.end = next;
        run.count = count;
        if (!released) {
            run.lanePosition = lane.position();
        }
    }

    private Run begin(long start, boolean holds) {
        Run run = group.runs.take();
        run.start = start;
        run.lanePosition = 0;
        (holds ? held : underWay).add(run);
        open = run;
        openIsHeld = holds;
        return run;
    }

    /** Records the frames that the lane was holding when the group began. */
    void inherit(long released) {
        if (released < next) {
            Run run = begin(released, true);
            run.end = next;
            run.count = 0;
            run.lanePosition = next;
            open = null;
        }
    }

    private void count(int size) {
        if (count == arrivedCount) {
            startWaiting();
        }
        count += size;
    }

    private void startWaiting() {
        if (!awaitsAck()) {
            waitingSinceNanos = group.loop.nanoTime();
            group.keepWatch();
        }
    }

    /** Tells whether the latest frame had left when it was committed. */
    boolean isLatestReleased() {
        return held.isEmpty();
    }

    /** Returns the lowest position that the lane still holds, or {@code Long.MAX_VALUE}. */
    long lowestHeld() {
        collectReleased();
        long lowest = Long.MAX_VALUE;
        for (Run run = held.first(); run != null; run = held.after(run)) {
            lowest = Math.min(lowest, run.start);
        }
        return lowest;
    }

    private void collectReleased() {
        for (Run run = held.first(); run != null && run.lanePosition <= lane.released(); run = held.first()) {
            run.unlink();
            if (wantsAcks) {
                underWay.add(run);
                openIsHeld &= run != open;
            } else {
                free(run);
            }
        }
    }

    private void free(Run run) {
        if (run == open) {
            open = null;
        }
        group.runs.give(run);
    }

    /** Takes the count in an ACK. */
    void onArrived(long arrived) {
        if (arrived > count) {
            throw new MalformedException(
                    "the peer acknowledges " + arrived + " bytes of a lane that has carried " + count);
        }
        if (arrived <= arrivedCount) {
            return;
        }
        long now = group.loop.nanoTime();
        // The acknowledgement of less may have been delayed, and a suspect's would time its outage.
        if (arrived - arrivedCount >= fragmentLength / 2 && wantsAcks && !member.suspect) {
            ticksWithoutSample = 0;
            throughput.add(arrived - arrivedCount, now - waitingSinceNanos);
        }
        if (arrivedCount < timedCount && arrived >= timedCount) {
            roundTripNanos = Math.min(roundTripNanos, now - timedSinceNanos);
        }
        arrivedCount = arrived;
        waitingSinceNanos = now;
        answeredNanos = now;
        if (probing && isIdle()) {
            probing = false;
            throughput.endSample();
        }
        for (Run run = underWay.first(); run != null && run.count <= arrived; run = underWay.first()) {
            run.unlink();
            free(run);
        }
    }

    /**
     * Returns how much has reached the peer since the last call. What is released would not do, since it moves in steps as
     * large as a frame or a socket's buffer.
     */
    long takeCarried() {
        long before = carriedCount;
        long carried = wantsAcks ? arrivedCount : count - (lane.position() - lane.released()) - lane.undeliveredBytes();
        carriedCount = Math.max(before, carried);
        return carriedCount - before;
    }

    boolean hasRuns() {
        return !held.isEmpty() || !underWay.isEmpty();
    }

    /** Hands over all that may not have arrived. */
    void surrender(IntrusiveQueue<Run> resends) {
        resends.takeAll(underWay);
        resends.takeAll(held);
        open = null;
    }

    /** Forgets what it has measured, for a lane that has been silent. */
    void forgetSpeed() {
        throughput.forget();
        probed = false;
        paddingOwed = 0;
    }

    boolean hasSentFirst() {
        return firstFrame == null;
    }

    boolean isLeaving() {
        return leaving;
    }

    long roundTripNanos(long assumed) {
        return roundTripNanos == Long.MAX_VALUE ? assumed : roundTripNanos;
    }

    boolean hasAnsweredSince(long nanos) {
        return arrivedCount > 0 && answeredNanos - nanos >= 0;
    }

    boolean isMeasured() {
        return throughput.isKnown() && paddingOwed == 0;
    }

    boolean isIdle() {
        return count == arrivedCount && paddingOwed == 0;
    }

    /** Tells whether an acknowledgement should come soon. */
    boolean awaitsAck() {
        return (wantsAcks ? count : requestedCount) > arrivedCount;
    }

    long waitingSinceNanos() {
        return waitingSinceNanos;
    }

    long unarrived() {
        return count - arrivedCount;
    }

    long count() {
        return count;
    }
}
