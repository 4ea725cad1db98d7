package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import java.util.List;

/**
 * Judges a group's members by their acknowledgements. Silence may also mean a slow link or a busy peer, so it only makes
 * frames go again, or a further lane be dialled. A member is closed once the peer has long been answering on others alone.
 */
final class MemberMonitor {
    /** How long a member may be silent, beyond what its round trip and its speed explain. */
    static final int SILENT_TICKS = 2;

    private static final int DEAD_TICKS = 30;
    private static final int ASSUMED_ROUND_TRIP_TICKS = 3;
    private static final int FRAGMENTS_BETWEEN_ACKS = 4;
    private static final int HEARTBEATS_PER_TIMEOUT = 4;

    private final LaneGroup group;
    private final List<Member> members;
    private final EventLoop.Timer heartbeat;

    /** The time between heartbeats, and how long a silent member is trusted while its peer's host takes its bytes. */
    private final long patienceNanos;

    MemberMonitor(LaneGroup group, long peerTimeoutNanos) {
        this.group = group;
        members = group.members;
        heartbeat = group.loop.newTimer(this::probe);
        patienceNanos = Math.max(
                SILENT_TICKS * group.tickNanos, Math.min(group.resumeNanos, peerTimeoutNanos) / HEARTBEATS_PER_TIMEOUT);
    }

    /** Returns whether there are frames to send again. */
    boolean onTick(long now, boolean hasMoved) {
        if (hasMoved && (group.resumes || members.size() > 1)) {
            probe();
        } else if (group.resumes && group.plan.dials() && !heartbeat.isPending()) {
            heartbeat.start(patienceNanos);
        }
        members.forEach(Member::reviewDelivery);
        closeDead(now);
        return !group.isEnded() && rescue(now);
    }

    /** Gives each member something to wait for. Otherwise an end that only receives could not tell that a link is dead. */
    void probe() {
        heartbeat.cancel();
        for (Member member : members) {
            member.output.timeRoundTrip();
        }
        group.keepWatch();
    }

    /** Has the frames of each silent member sent again if another one is being heard, and returns whether there was one. */
    boolean rescue(long now) {
        if (members.stream()
                .noneMatch(member -> member.isUsable() && member.silenceNanos(now) < limitNanos(member) / 2)) {
            return false;
        }
        boolean rescued = false;
        for (int index = group.sender.dependsOnOldest() ? 1 : 0; index < members.size(); index++) {
            Member member = members.get(index);
            if (!member.suspect && member.silenceNanos(now) > limitNanos(member)) {
                group.suspect(member);
                rescued = true;
            } else if (member.suspect && member.output.hasRuns()) {
                // It was given frames while there was no other member.
                group.sender.takeBack(member);
                rescued = true;
            }
        }
        return rescued;
    }

    private long limitNanos(Member member) {
        return SILENT_TICKS * group.tickNanos
                + 2 * member.output.roundTripNanos(ASSUMED_ROUND_TRIP_TICKS * group.tickNanos)
                + (long) member.output.throughput.nanosFor((long) FRAGMENTS_BETWEEN_ACKS * group.fragmentLength());
    }

    private void closeDead(long now) {
        long limit = DEAD_TICKS * group.tickNanos;
        for (int index = members.size() - 1; index >= 0 && !group.isEnded(); index--) {
            Member member = members.get(index);
            long silence = member.silenceNanos(now);
            if (member.suspect && silence > limit && group.canSpare(member)) {
                long since = now - silence + limit;
                if (members.stream().anyMatch(other -> other.isUsable() && other.output.hasAnsweredSince(since))) {
                    group.drop(member, Status.PEER_TIMED_OUT);
                } else {
                    probe();
                }
            }
        }
    }

    /** A peer whose host has taken all bytes is most likely only busy, but that host may be a proxy's. */
    boolean isStalled(Member member, long now) {
        long silence = member.silenceNanos(now);
        return member.output.isLeaving()
                || (silence > limitNanos(member)
                        && switch (member.delivery()) {
                            case MOVING -> false;
                            case STUCK -> true;
                            case DONE -> member.suspect || silence > patienceNanos;
                        });
    }

    void close() {
        heartbeat.cancel();
    }
}
