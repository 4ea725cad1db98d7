package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.security.Token;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ZeroCopy;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupFrames;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.GroupStart;
import dev.weft.internal.wire.MalformedException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The lane that a session has in place of its first. It lives for as long as it has a member, and if it resumes, for the
 * resume timeout after that. It offers no access to the peer's memory, since an access that a device was making when its
 * link failed could not be repeated safely.
 */
final class LaneGroup extends Lane implements ZeroCopy {
    static final int MOST_MEMBERS = 32;

    static final Status DISMISSED =
            Status.CONNECTION_RESET.withDetail("its last lane was closed as unneeded, while another failed");

    private static final Status PEER_ENDED = Status.CONNECTION_RESET.withDetail("the peer closed the connection");

    final EventLoop loop;
    final long tickNanos;
    final boolean resumes;
    final long resumeNanos;
    final Token token;
    final GroupPlan plan;
    final List<Member> members = new ArrayList<>(2);
    final ObjectPool<Run> runs = new ObjectPool<>(Run::new);
    final GroupSender sender;
    final GroupReceiver receiver;
    final MemberMonitor monitor;

    private final LaneGroups groups;

    /** It may have closed, and then only answers for the sizes. */
    private final Lane first;

    private final long startPosition;
    private final EventLoop.Timer tick;

    /** Ends the group: when it has been without a member for too long, or at once after a failure. */
    private final EventLoop.Timer deadline;

    private @Nullable LaneEvents events;
    private @Nullable Dialer dialer;
    private @Nullable Token peerToken;
    private int epoch;
    private long firstConfirmed;
    private long movedAtLastTick;
    private long receivedAtLastTick;
    private long lastTickNanos;
    private long tickDueNanos;
    private boolean tickWasPutOff;

    /** Why it ends at the deadline. */
    private Status ending = PEER_ENDED;

    private boolean peerEnded;
    private boolean failed;
    private boolean closed;

    private int joined;
    private int lost;
    private int resumed;

    LaneGroup(LaneGroups groups, GroupPlan plan, Lane first, Token token) {
        this.groups = groups;
        this.plan = plan;
        this.first = first;
        this.token = token;
        loop = groups.worker.loop;
        tickNanos = groups.tickNanos;
        resumeNanos = plan.resumeNanos();
        resumes = resumeNanos > 0;
        tick = loop.newTimer(this::onTick);
        deadline = loop.newTimer(this::onDeadline);
        startPosition = first.position();
        lastTickNanos = loop.nanoTime();
        firstConfirmed = first.confirmed();
        Member member = new Member(this, first, 0, 0, startPosition);
        members.add(member);
        sender = new GroupSender(this, groups.worker, member);
        receiver = new GroupReceiver(this, groups.worker);
        monitor = new MemberMonitor(this, groups.worker.settings.get(Keys.PEER_TIMEOUT));
    }

    /** Takes over the first lane's events, and tells the peer. */
    void start(@Nullable Address own) {
        Member member = members.getFirst();
        first.bind(member);
        member.output.sendFirst(
                FrameId.GROUP_START,
                new GroupStart(startPosition, token, receiver.window(), groups.mostLinks, own).toBytes());
        if (resumes) {
            member.output.timeRoundTrip();
            sender.startLogging();
        }
    }

    void onStart(Member member, GroupStart peer) {
        if (peerToken != null) {
            throw new MalformedException("the peer has started its group of lanes twice");
        }
        peerToken = peer.token();
        member.startAt(peer.position());
        receiver.startAt(peer.position());
        receivedAtLastTick = peer.position();
        sender.setPeerWindow(peer.window());
        if (plan.dials()) {
            dialer = new Dialer(this, groups, peer);
            if (resumes) {
                // Only this side starts such a group, so the peer's start is an answer.
                sender.onDelivered(startPosition);
            }
            keepWatch();
        }
    }

    void requireStarted() {
        if (peerToken == null) {
            throw new MalformedException("the peer uses a group of lanes that it has not started");
        }
    }

    /** Takes a lane that the peer has connected, if it can. */
    boolean accept(Lane lane, GroupJoin request) {
        int laneEpoch = request.epoch();
        if (peerToken == null || plan.dials() || laneEpoch < epoch || !fits(lane, request)) {
            return false;
        }
        sender.onDelivered(request.delivered());
        boolean replaces = laneEpoch > epoch && resumes;
        if (!resumes && members.size() >= MOST_MEMBERS) {
            return false;
        }
        List<Member> replaced = replaces ? List.copyOf(members) : List.of();
        epoch = laneEpoch;
        Member member = add(lane, laneEpoch);
        member.output.sendFirst(
                FrameId.GROUP_JOIN_REPLY, new GroupJoin(groups.uuid, peerToken, epoch, receiver.delivered()).toBytes());
        for (Member old : replaced) {
            drop(old, Status.CONNECTION_RESET.withDetail("the peer has replaced it"));
        }
        onJoined();
        return true;
    }

    /** Prepares a further lane, and tells whether it can carry the rest of the session. */
    boolean fits(Lane lane, GroupJoin peer) {
        lane.configureForWeftPeer(plan.peer().frameLimit(), plan.peer().has(Feature.PROMPT_ACKS));
        // A lane of a secured session must have authenticated by itself, also if it has come through another worker's
        // listener.
        Credentials proved = lane.credentials();
        return !isEnded()
                && !sender.isStopped()
                && lane.frameLimit() >= frameLimit()
                && peer.delivered() <= sender.dispatched()
                && (proved == null ? !plan.secured() : proved.certificates().equals(plan.certificates()));
    }

    /** {@link #onJoined} must follow. */
    Member add(Lane lane, int laneEpoch) {
        Member member = new Member(this, lane, ++joined, laneEpoch, Member.NO_POSITION);
        boolean wasCutOff = members.stream().allMatch(earlier -> resumes && earlier.epoch < laneEpoch);
        resumed += wasCutOff ? 1 : 0;
        members.add(member);
        lane.bind(member);
        deadline.cancel();
        report((wasCutOff ? "has resumed on " : "has added ") + member);
        return member;
    }

    void onJoined() {
        long now = loop.nanoTime();
        if (resumes && members.size() > MOST_MEMBERS) {
            drop(
                    Collections.max(members, Comparator.comparingLong(member -> member.silenceNanos(now))),
                    Status.PEER_TIMED_OUT.withDetail("it has been replaced"));
        }
        sender.startLogging();
        sender.onMembersChanged();
        monitor.probe();
        monitor.rescue(now);
        sender.onWritable();
    }

    /**
     * Has the peer close a member that works, but is of no more use. It is read until then, because it may bring sends that
     * have succeeded, which a peer that makes no progress would not repeat.
     */
    void dismiss(Member member) {
        member.output.leave();
        sender.onMembersChanged();
    }

    /** Without resuming, either end may have frames on the first lane that it could not send again. */
    boolean canSpare(Member member) {
        return resumes || member.number > 0;
    }

    /** Goes on without a member that is silent, until it has caught up. */
    void suspect(Member member) {
        member.suspect = true;
        member.output.forgetSpeed();
        if (dialer != null) {
            dialer.onDisturbed();
        }
        report("hears nothing on " + member + ", and goes on without it");
        sender.takeBack(member);
    }

    /** Closes a member as if it had been lost. */
    void drop(Member member, Status reason) {
        member.lane.close();
        onLost(member, reason);
    }

    void onLost(Member member, Status reason) {
        if (isEnded() || !member.isInGroup()) {
            return;
        }
        boolean wasOldest = member == members.getFirst();
        members.remove(member);
        member.retire();
        boolean survivable = resumes ? peerToken != null : !(wasOldest && sender.dependsOnOldest());
        // Another member may still bring what the peer sent before it closed them all.
        if (members.isEmpty() && (!survivable || !resumes || peerEnded)) {
            fail(reason);
        } else if (reason.equals(Status.INVALID_BUFFER) || reason.equals(Status.PROTOCOL_ERROR)) {
            fail(reason);
        } else if (!survivable) {
            abandon(reason);
        } else {
            survive(member, reason);
        }
    }

    /** This side's frames have a gap for good. The peer's get a moment to arrive, as they would have on one lane. */
    private void abandon(Status reason) {
        sender.stop();
        ending = reason;
        deadline.start(MemberMonitor.SILENT_TICKS * tickNanos);
    }

    private void survive(Member member, Status reason) {
        boolean onPurpose = reason == DISMISSED || member.output.isLeaving();
        if (onPurpose) {
            report("has closed " + member);
        } else if (!peerEnded) {
            lost++;
            report("has lost " + member + ": " + reason);
        }
        sender.takeBack(member);
        if (members.isEmpty()) {
            ending = reason.withDetail(reason.detail() + "; and it was not resumed within "
                    + TimeUnit.NANOSECONDS.toMillis(resumeNanos) + " ms (" + Keys.RESUME_TIMEOUT + ")");
            deadline.start(resumeNanos);
        }
        if (dialer != null && !peerEnded) {
            dialer.onLost(member, onPurpose);
        }
        sender.onWritable();
    }

    /** Has ticks come for as long as anything moves or is waited for. */
    void keepWatch() {
        if (!tick.isPending() && !isEnded()) {
            tick.start(tickNanos);
            tickDueNanos = loop.nanoTime() + tickNanos;
        }
    }

    private void onTick() {
        long now = loop.nanoTime();
        // After a pause of this worker, the acknowledgements that its members seem to lack may be waiting to be read.
        tickWasPutOff = !tickWasPutOff && now - tickDueNanos > tickNanos / 2;
        if (tickWasPutOff) {
            keepWatch();
            return;
        }
        long carried = measureTick(now);
        long moved = sender.released() + receiver.delivered();
        long recent = moved - movedAtLastTick;
        movedAtLastTick = moved;
        sender.trimLog();
        boolean rescued = monitor.onTick(now, recent > 0);
        if (sender.repeatDiscarded() || rescued) {
            sender.onWritable();
        }
        boolean busy = recent > 0 || carried >= fragmentLength() || sender.hasDiscardedFrames();
        for (Member member : members) {
            busy |= member.output.awaitsAck();
        }
        if (dialer != null && !isEnded() && !peerEnded) {
            busy |= dialer.onTick(now, recent > 0, carried);
        }
        if (busy) {
            keepWatch();
        }
    }

    /** Returns what the members have carried in both directions, scaled to a tick of the usual length. */
    private long measureTick(long now) {
        long sent = members.stream()
                .mapToLong(member -> member.output.takeCarried())
                .sum();
        if (members.size() > 1 && sent >= StripingPolicy.bulkPerTick(fragmentLength())) {
            members.forEach(member -> member.output.onBulkSent());
        }
        double ticks = Math.max(1, (double) (now - lastTickNanos) / tickNanos);
        long received = receiver.progress() - receivedAtLastTick;
        receivedAtLastTick += received;
        lastTickNanos = now;
        return (long) ((sent + received) / ticks);
    }

    void onPeerEnded(long position) {
        requireStarted();
        peerEnded = true;
        if (dialer != null) {
            dialer.close();
        }
        receiver.endAt(position);
    }

    /** The peer no longer knows the session. The members that are left may still bring what it has sent. */
    void onPeerGone() {
        if (members.isEmpty()) {
            fail(Status.CONNECTION_RESET.withDetail(
                    "the peer has closed the connection or restarted, so it cannot be resumed"));
        }
    }

    void onAllDelivered() {
        fail(PEER_ENDED);
    }

    /** Stops all traffic, and has the next poll report the end. Only the first reason counts. */
    void fail(Status reason) {
        if (!isEnded()) {
            failed = true;
            ending = reason;
            deadline.start(0);
            loop.pollSoon();
        }
    }

    private void onDeadline() {
        close();
        events().onClosed(ending);
    }

    boolean isEnded() {
        return failed || closed;
    }

    LaneEvents events() {
        return Objects.requireNonNull(events);
    }

    void report(String change) {
        groups.report(plan.peerName(), change);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        tick.cancel();
        monitor.close();
        deadline.cancel();
        if (dialer != null) {
            dialer.close();
        }
        groups.forget(this);
        for (Member member : members) {
            member.retire();
            if (peerEnded || !member.output.hasSentFirst() || member.output.isLeaving()) {
                member.lane.close();
            } else {
                GroupSender.detachPayloads(member);
                byte[] end = ByteBuffer.allocate(GroupFrames.POSITION_LENGTH)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(sender.dispatched())
                        .array();
                LastFrame last = groups.closeAfter(member.lane, FrameId.GROUP_END, end);
                // Only a peer that would wait for a resume needs that frame, and any other learns sooner from the
                // close.
                if (!resumes) {
                    last.close();
                }
            }
        }
        members.clear();
        sender.close();
        receiver.close();
    }

    @Override
    public String name() {
        return first.name();
    }

    @Override
    public List<String> memberNames() {
        return members.stream().map(member -> member.lane.name()).toList();
    }

    @Override
    public void describe(Map<String, Long> statistics) {
        statistics.put("lanesJoined", (long) joined);
        statistics.put("lanesLost", (long) lost);
        statistics.put("resumes", (long) resumed);
        statistics.put("bytesResent", sender.resentBytes());
        for (int index = 0; index < members.size(); index++) {
            statistics.put(
                    "lane" + index + "BytesSent", members.get(index).output.count());
            statistics.put("lane" + index + "BytesReceived", members.get(index).arrivedCount());
        }
    }

    @Override
    public void bind(LaneEvents session) {
        events = session;
    }

    @Override
    public int frameLimit() {
        return first.frameLimit();
    }

    @Override
    public int fragmentLength() {
        return first.fragmentLength();
    }

    @Override
    public long rendezvousThreshold() {
        return first.rendezvousThreshold();
    }

    @Override
    public long reserve(int frameId, int length) {
        return isEnded() ? 0 : sender.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return sender.commit();
    }

    @Override
    public void commitDeferred() {
        sender.commitDeferred();
    }

    @Override
    public long position() {
        return sender.position();
    }

    @Override
    public long released() {
        return sender.released();
    }

    /** A confirmation that was asked of the first lane, before the group began, still counts. */
    @Override
    public long confirmed() {
        if (firstConfirmed < startPosition) {
            firstConfirmed = Math.min(first.confirmed(), startPosition);
        }
        return Math.max(firstConfirmed, sender.acknowledged());
    }

    @Override
    public void confirm() {
        if (!isEnded()) {
            sender.confirm();
        }
    }

    /** A Weft peer's frames are never refused. */
    @Override
    public void resume() {}

    @Override
    public @Nullable ZeroCopy zeroCopy() {
        return first.zeroCopy() == null ? null : this;
    }

    @Override
    public int zeroCopyThreshold() {
        return Objects.requireNonNull(first.zeroCopy()).zeroCopyThreshold();
    }

    /** A logged frame may arrive early, and must then fit in its lane's buffer. */
    @Override
    public int directFrameLimit() {
        return sender.isLogging()
                ? frameLimit()
                : Objects.requireNonNull(sender.current().lane.zeroCopy()).directFrameLimit();
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long closedEpoch) {
        return sender.commitZeroCopy(payload, offset, length, closedEpoch);
    }

    @Override
    public void detachPayload() {
        sender.detachAll();
    }
}
