package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.ZeroCopy;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.GroupFrames;
import dev.weft.internal.wire.MalformedException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * The sending half of a group. While the loss of a member can be survived, each frame is first written to the log, and then
 * given to the member that would deliver it soonest. Otherwise frames go straight to the only member, without a copy.
 *
 * <pre>
 * acknowledged &lt;= dispatched &lt;= position, and released &lt;= dispatched
 * </pre>
 */
final class GroupSender {
    /** A {@link Run} is never longer than so many of the longest frames. */
    private static final int FRAMES_PER_RUN = 3;

    private final LaneGroup group;
    private final ReplayLog log;
    private final IntrusiveQueue<Run> resends = new IntrusiveQueue<>();
    private final BorrowedPayloads borrowed = new BorrowedPayloads();

    /** Copies a borrowed payload when nothing else happens, since its send may be waited for. */
    private final EventLoop.Timer copier;

    private long acknowledgedAtCopier;

    /** The latest frame is so long that more of its message is likely to follow. */
    private boolean inMessage;

    private long position;
    private long dispatched;
    private long released;
    private long acknowledged;

    /** The position for which an acknowledgement has been asked. */
    private long awaited;

    private boolean logging;
    private boolean stopped;

    /** The frames before this position are not in the log, so they are lost with their member. */
    private long logStart;

    /** The log is needed at least until this is acknowledged, since earlier frames may arrive out of order. */
    private long orderedFrom;

    /** The end of the last frame that the peer has had no room for. */
    private long discarded;

    private long acknowledgedAtLastTick;

    private int peerWindow;
    private int reservedLength;

    /** The member that takes short frames, and for how many more bytes it does so without another choice. */
    private Member current;

    private long chosenFor;
    private long resentBytes;

    GroupSender(LaneGroup group, WorkerState worker, Member first) {
        this.group = group;
        log = new ReplayLog(worker);
        copier = group.loop.newTimer(this::onCopier);
        current = first;
        position = first.lane.position();
        dispatched = position;
        logStart = position;
        released = first.lane.released();
        first.output.inherit(released);
        peerWindow = log.window();
    }

    long position() {
        return position;
    }

    long released() {
        return released;
    }

    long acknowledged() {
        return acknowledged;
    }

    long awaited() {
        return awaited;
    }

    long dispatched() {
        return dispatched;
    }

    long resentBytes() {
        return resentBytes;
    }

    boolean isLogging() {
        return logging;
    }

    /** Returns the member that frames go to while they are not logged. */
    Member current() {
        return current;
    }

    /** Tells whether the oldest member has frames under way that could not be sent again. */
    boolean dependsOnOldest() {
        return !logging || acknowledged < logStart;
    }

    void startLogging() {
        if (!logging) {
            logging = true;
            logStart = position;
            confirm();
        }
    }

    long reserve(int frameId, int length) {
        if (stopped) {
            return 0;
        }
        if (!logging) {
            reservedLength = length;
            return current.output.reserve(position, false, frameId, length);
        }
        if (dispatched < position || !resends.isEmpty()) {
            return 0;
        }
        long unacknowledged = position - Math.max(acknowledged, logStart);
        if (unacknowledged > 0 && unacknowledged + length > Math.min(log.window(), peerWindow)) {
            confirm();
            return 0;
        }
        return log.reserve(position, frameId, length);
    }

    boolean commit() {
        return logging ? commitLogged(false) : onCommittedUnlogged(reservedLength, current.lane.commit());
    }

    /** With several members, a deferred frame could hold up later ones that count as released. */
    void commitDeferred() {
        if (logging) {
            commitLogged(group.members.size() == 1);
        } else {
            current.lane.commitDeferred();
            onCommittedUnlogged(reservedLength, true);
        }
    }

    boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        if (!logging) {
            boolean left =
                    Objects.requireNonNull(current.lane.zeroCopy()).commitZeroCopy(payload, offset, length, epoch);
            return onCommittedUnlogged(reservedLength + length, left);
        }
        BorrowedPayloads.Entry entry = borrowed.add();
        entry.target = log.extend(length);
        entry.segment = payload;
        entry.offset = offset;
        entry.length = length;
        entry.epoch = epoch;
        entry.framePosition = position;
        position = log.commit();
        entry.endPosition = position;
        inMessage = position - entry.framePosition == GroupFrames.OVERHEAD + group.frameLimit();
        dispatched += dispatch(dispatched, true, false);
        scheduleCopier();
        return false;
    }

    private boolean mayBeAwaited() {
        return !borrowed.isEmpty() && !inMessage && dispatched == position && !group.isEnded();
    }

    private void scheduleCopier() {
        if (mayBeAwaited() && !copier.isPending()) {
            acknowledgedAtCopier = acknowledged;
            copier.start(0);
            group.loop.pollSoon();
        }
    }

    private void onCopier() {
        // A frame that its lane still holds is not released by a copy, and that lane reports when it has left.
        if (mayBeAwaited()
                && lowestHeld() > borrowed.lowestPosition()
                && (acknowledged > acknowledgedAtCopier || copyFirstBorrowed())) {
            onWritable();
        }
    }

    private boolean copyFirstBorrowed() {
        boolean copied = borrowed.copyFirst();
        if (!copied) {
            stop();
            group.fail(Status.INVALID_BUFFER.withDetail("a buffer became unreadable while it was sent"));
        }
        return copied;
    }

    private void copyAllBorrowed() {
        for (boolean readable = true; readable && !borrowed.isEmpty(); ) {
            readable = copyFirstBorrowed();
        }
    }

    /** Never touches a user's segment again. */
    void detachAll() {
        copyAllBorrowed();
        group.members.forEach(GroupSender::detachPayloads);
    }

    private boolean onCommittedUnlogged(int length, boolean left) {
        current.output.onCommitted(GroupFrames.OVERHEAD + length, left);
        position += GroupFrames.OVERHEAD + length;
        dispatched = position;
        if (left) {
            updateReleased();
        }
        return released == position;
    }

    private boolean commitLogged(boolean deferred) {
        inMessage = false;
        position = log.commit();
        dispatched += dispatch(dispatched, true, deferred);
        return dispatched == position && current.output.isLatestReleased() && updateReleased() == position;
    }

    /** Gives the frame at a position to a member, and returns its size; or 0 if the best member has no room. */
    private int dispatch(long start, boolean isFirstTime, boolean deferred) {
        long frame = log.frameAt(start);
        int length = Chunk.length(frame);
        int size = GroupFrames.OVERHEAD + length;
        if (size > chosenFor && !choose(size)) {
            return 0;
        }
        Lane lane = current.lane;
        ZeroCopy zeroCopy = lane.zeroCopy();
        BorrowedPayloads.Entry payload = isFirstTime ? borrowed.ofLastFrame(start) : null;
        // A frame that is sent again may be acknowledged, and freed, while this lane still holds it.
        boolean fromLog = isFirstTime && !deferred && zeroCopy != null && length >= zeroCopy.zeroCopyThreshold();
        int copied = payload != null ? length - payload.length : fromLog ? 0 : length;
        long body = current.output.reserve(start, true, Chunk.id(frame), copied);
        if (body == 0) {
            return 0;
        }
        Memory.copy(Chunk.body(frame), body, copied);
        boolean left = true;
        if (payload != null) {
            left = Objects.requireNonNull(zeroCopy)
                    .commitZeroCopy(payload.segment, payload.offset, payload.length, payload.epoch);
        } else if (fromLog) {
            left = Objects.requireNonNull(zeroCopy)
                    .commitZeroCopy(
                            Memory.segmentOf(Chunk.body(frame)),
                            Memory.offsetOf(Chunk.body(frame)),
                            length,
                            ClosedMemory.epoch());
        } else if (deferred) {
            lane.commitDeferred();
        } else {
            left = lane.commit();
        }
        chosenFor -= size;
        current.output.onCommitted(size, left);
        return size;
    }

    /** Makes {@link #current} the member that would finish a frame first, and returns false if there is none. */
    private boolean choose(int size) {
        List<Member> members = group.members;
        if (members.isEmpty()) {
            return false;
        }
        Member best = null;
        double soonest = Double.MAX_VALUE;
        for (int index = 0; index < members.size(); index++) {
            Member member = members.get(index);
            // The oldest that works is measured by its frames, and takes them all until then.
            if (member.isUsable() && (best == null || member.output.isMeasured())) {
                double nanos = member.output.throughput.nanosFor(member.output.unarrived() + size);
                if (nanos < soonest) {
                    soonest = nanos;
                    best = member;
                }
            }
        }
        current = best != null ? best : lastResort();
        chosenFor = group.fragmentLength() / 2;
        if (current.output.unarrived() + size >= group.fragmentLength()) {
            for (int index = 0; index < members.size(); index++) {
                Member other = members.get(index);
                if (other != current && other.isUsable() && !other.output.isMeasured()) {
                    other.output.probe();
                }
            }
        }
        return true;
    }

    private Member lastResort() {
        for (Member member : group.members) {
            if (!member.output.isLeaving()) {
                return member;
            }
        }
        return group.members.getFirst();
    }

    /** Sends what waits, and tells the session that there may be room. */
    void onWritable() {
        if (stopped) {
            return;
        }
        for (Run run = resends.first(); run != null; run = resends.first()) {
            run.start = log.firstFrameFrom(run.start, Math.max(acknowledged, logStart), run.end);
            if (run.start >= run.end) {
                run.unlink();
                group.runs.give(run);
                continue;
            }
            int size = dispatch(run.start, false, false);
            if (size == 0) {
                break;
            }
            run.start += size;
            resentBytes += size;
        }
        if (resends.isEmpty() && dispatched < position) {
            dispatched += dispatch(dispatched, true, false);
        }
        updateReleased();
        if (logging
                && !group.resumes
                && group.members.size() == 1
                && resends.isEmpty()
                && dispatched == position
                && acknowledged >= Math.max(orderedFrom, discarded)) {
            stopLogging();
        }
        scheduleCopier();
        group.events().onWritable();
    }

    private void stopLogging() {
        current = group.members.getFirst();
        current.suspect = false;
        borrowed.dropUpTo(Long.MAX_VALUE);
        detachPayloads(current);
        log.trim(Long.MAX_VALUE);
        logging = false;
    }

    private long updateReleased() {
        long lowest = Math.min(Math.min(dispatched, lowestHeld()), borrowed.lowestPosition());
        for (Run run = resends.first(); run != null; run = resends.after(run)) {
            lowest = Math.min(lowest, Math.max(run.start, acknowledged));
        }
        released = Math.max(released, lowest);
        return released;
    }

    private long lowestHeld() {
        long lowest = Long.MAX_VALUE;
        for (int index = 0; index < group.members.size(); index++) {
            lowest = Math.min(lowest, group.members.get(index).output.lowestHeld());
        }
        return lowest;
    }

    /** Asks for an acknowledgement of all so far. */
    void confirm() {
        if (position > awaited) {
            awaited = position;
            if (logging && !current.isUsable()) {
                choose(0);
            }
            askAgain(current);
        }
    }

    private void askAgain(Member member) {
        if (awaited > acknowledged && member.isInGroup()) {
            member.output.requestAck();
        }
    }

    void onAck(Member member, long delivered, int window, long discardedByPeer) {
        long claimed = Math.max(delivered, discardedByPeer);
        if (claimed > dispatched) {
            throw new MalformedException("the peer acknowledges position " + claimed + " of " + dispatched);
        }
        peerWindow = window;
        if (discardedByPeer > discarded) {
            discarded = discardedByPeer;
            group.keepWatch();
        }
        if (member.suspect && member.output.isIdle() && !member.output.isLeaving()) {
            member.suspect = false;
            group.report("has " + member + " back");
        }
        chosenFor = 0;
        onDelivered(delivered);
        onWritable();
    }

    /** Takes note that the peer has had all up to a position. */
    void onDelivered(long delivered) {
        acknowledged = Math.max(acknowledged, delivered);
        borrowed.dropUpTo(acknowledged);
        trimLog();
    }

    void setPeerWindow(int window) {
        peerWindow = window;
    }

    /** Frees what has been acknowledged, but nothing that a lane is still reading, whatever the peer claims. */
    void trimLog() {
        long end = Math.max(acknowledged, logStart);
        long held = lowestHeld();
        if (acknowledged > logStart && acknowledged - held > FRAMES_PER_RUN * (long) group.frameLimit()) {
            group.members.forEach(GroupSender::detachPayloads);
            held = end;
        }
        log.trim(Math.min(end, Math.max(held, logStart)));
    }

    /** Sends again what a member may not have delivered, because it has gone or is silent. */
    void takeBack(Member member) {
        copyAllBorrowed();
        if (member.isInGroup()) {
            detachPayloads(member);
        }
        member.output.surrender(resends);
        // The oldest go first, since the peer can deliver nothing without them.
        List<Run> runs = new ArrayList<>();
        for (Run run; (run = resends.poll()) != null; ) {
            runs.add(run);
        }
        runs.sort(Comparator.comparingLong(run -> run.start));
        runs.forEach(resends::add);
        onMembersChanged();
    }

    boolean hasDiscardedFrames() {
        return logging && acknowledged < discarded;
    }

    /** Has what the peer has discarded sent again once that holds it up, and returns whether it does. Each tick calls it. */
    boolean repeatDiscarded() {
        boolean repeats = hasDiscardedFrames() && acknowledged == acknowledgedAtLastTick && resends.isEmpty();
        acknowledgedAtLastTick = acknowledged;
        if (repeats) {
            copyAllBorrowed();
            Run run = group.runs.take();
            run.start = 0;
            run.end = discarded;
            resends.add(run);
            orderedFrom = position;
        }
        return repeats;
    }

    /** A request for an acknowledgement may have been lost. */
    void onMembersChanged() {
        orderedFrom = position;
        chosenFor = 0;
        for (Member member : group.members) {
            if (member.isUsable()) {
                askAgain(member);
            }
        }
    }

    static void detachPayloads(Member member) {
        ZeroCopy zeroCopy = member.lane.zeroCopy();
        if (zeroCopy != null) {
            zeroCopy.detachPayload();
        }
    }

    boolean isStopped() {
        return stopped;
    }

    /** Sends and releases nothing more. */
    void stop() {
        stopped = true;
    }

    /** Frees the log, which no lane may be reading any more. */
    void close() {
        copier.cancel();
        borrowed.dropUpTo(Long.MAX_VALUE);
        log.trim(Long.MAX_VALUE);
    }
}
