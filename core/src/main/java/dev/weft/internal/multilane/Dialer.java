package dev.weft.internal.multilane;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.Token;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.GroupStart;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects a group's further members. Only the end that connected first does so, since the other may be behind NAT. */
final class Dialer implements JoinAttempt.Handler {
    // The longest pauses between two tries on a link, in ticks.
    private static final int PAUSE_WHEN_CUT_OFF = 3;
    private static final int PAUSE_FOR_STRIPING = 20;

    private final LaneGroup group;
    private final LaneGroups groups;
    private final Token peerToken;

    private final List<Link> links;

    /** Where the session has connected, if it can connect there again. That is the first of the links. */
    private final @Nullable Link home;

    private final @Nullable StripingPolicy striping;
    private final EventLoop.Timer retry;

    private int epoch;

    /** No member is known to work, so every link is tried. */
    private boolean cutOff;

    private long cutOffNanos;

    Dialer(LaneGroup group, LaneGroups groups, GroupStart peer) {
        this.group = group;
        this.groups = groups;
        peerToken = peer.token();
        retry = group.loop.newTimer(this::dial);

        Member first = group.members.getFirst();
        int mostLinks = Math.min(groups.mostLinks, peer.mostLinks());
        links = Link.find(group, groups.fabric, peer.address(), mostLinks);
        home = links.stream()
                .filter(link -> link.hasLedTo(first.lane, group.plan.firstHost()))
                .findFirst()
                .orElse(null);
        if (home != null) {
            home.members.add(first);
            links.remove(home);
            links.addFirst(home);
        }
        boolean staysOnHost = first.lane.peerHost() != null && !first.lane.leavesHost();
        boolean stripes = mostLinks > 1 && !staysOnHost && home != null && peer.address() != null;
        striping = stripes ? new StripingPolicy(links, mostLinks, group.fragmentLength(), group.tickNanos) : null;
    }

    /** Returns whether it needs another tick. */
    boolean onTick(long now, boolean hasMoved, long carriedBytes) {
        if (group.resumes) {
            setCutOff(group.members.stream().allMatch(member -> group.monitor.isStalled(member, now)));
        }
        boolean striped = striping != null && striping.onTick(carriedBytes);
        // A session that has had to move goes back, since its first choice was the best.
        if (group.resumes && home != null) {
            home.wanted = Math.max(striped ? home.wanted : 0, hasMoved || !home.members.isEmpty() ? 1 : 0);
        }
        dismissSurplus(now);
        dial();
        return cutOff || striped || group.members.size() > 1;
    }

    private void setCutOff(boolean now) {
        if (now && !cutOff) {
            cutOffNanos = group.loop.nanoTime();
        }
        cutOff = now;
    }

    /** A member has stopped working, so that what is being measured says nothing about striping. */
    void onDisturbed() {
        if (striping != null) {
            striping.restartTrial();
        }
    }

    void onLost(Member member, boolean onPurpose) {
        if (!onPurpose) {
            onDisturbed();
        }
        for (Link link : links) {
            link.members.remove(member);
        }
        if (group.members.isEmpty()) {
            // The peer closes a member of an earlier epoch for one that is under way, which must not be overtaken in
            // turn.
            epoch += member.epoch == epoch ? 1 : 0;
            setCutOff(true);
            retry.start(0);
            group.loop.pollSoon();
        }
        group.keepWatch();
    }

    /** Dismisses what is no longer wanted, while one member that works stays. */
    private void dismissSurplus(long now) {
        Member kept = Stream.concat(home == null ? Stream.of() : home.members.stream(), group.members.stream())
                .filter(member -> member.isUsable() && !group.monitor.isStalled(member, now))
                .findFirst()
                .orElse(null);
        for (Link link : kept == null ? List.<Link>of() : links) {
            for (Member member : List.copyOf(link.members).reversed()) {
                if (link.members.size() > link.wanted && member != kept && !member.suspect && group.canSpare(member)) {
                    link.members.remove(member);
                    group.dismiss(member);
                }
            }
        }
    }

    private void dial() {
        long now = group.loop.nanoTime();
        long soonest = Long.MAX_VALUE;
        for (Link link : links) {
            while (!group.isEnded() && needsAttempt(link)) {
                long rest = link.restNanos(now, cutOff ? PAUSE_WHEN_CUT_OFF : PAUSE_FOR_STRIPING);
                // The way that has worked gets a head start.
                if (cutOff && home != null && link != home) {
                    rest = Math.max(rest, group.tickNanos - (now - cutOffNanos));
                }
                if (rest > 0) {
                    soonest = Math.min(soonest, rest);
                    break;
                }
                attempt(link, now);
            }
        }
        retry.start(soonest);
    }

    private boolean needsAttempt(Link link) {
        if (link.isForeign) {
            return false;
        }
        return cutOff
                ? link.attempts.stream().noneMatch(attempt -> attempt.request.epoch() == epoch)
                : link.members.size() + link.attempts.size() < link.wanted;
    }

    private void attempt(Link link, long now) {
        try {
            GroupJoin request = new GroupJoin(group.plan.peer().uuid(), peerToken, epoch, group.receiver.delivered());
            link.attempts.add(new JoinAttempt(group, groups.fabric, link, request, this));
        } catch (WeftException failure) {
            link.onFailed(failure.status(), now);
        }
    }

    @Override
    public void onReply(JoinAttempt attempt, Lane lane, GroupJoin reply) {
        Link link = attempt.link;
        if (!group.token.matches(reply.token()) || !group.fits(lane, reply)) {
            lane.close();
            onRefused(attempt, reply);
            return;
        }
        link.attempts.remove(attempt);
        link.onJoined();
        group.sender.onDelivered(reply.delivered());
        link.members.add(group.add(lane, attempt.request.epoch()));
        for (Member member : List.copyOf(group.members)) {
            if (member.epoch < attempt.request.epoch()) {
                group.drop(member, Status.PEER_TIMED_OUT.withDetail("it has been replaced"));
            }
        }
        // If the lane is of an earlier epoch, the peer closes it as soon as it has a newer one.
        if (cutOff && attempt.request.epoch() == epoch) {
            cutOff = false;
            closeAttempts(false);
        }
        group.onJoined();
    }

    private void onRefused(JoinAttempt attempt, GroupJoin reply) {
        Link link = attempt.link;
        link.attempts.remove(attempt);
        link.onRefusedBy(reply.uuid(), group.loop.nanoTime());
        boolean isPeer = reply.uuid() == group.plan.peer().uuid();
        boolean forgotten = isPeer && !group.token.matches(reply.token());
        link.isForeign = !forgotten && link != home;
        boolean replaced = link == home
                && !isPeer
                && link.hasNewOwner()
                && links.stream().allMatch(other -> other.isForeign || other.hasFailed());
        if (forgotten || replaced) {
            group.onPeerGone();
        }
        dial();
    }

    @Override
    public void onFailed(JoinAttempt attempt, Status reason) {
        attempt.link.attempts.remove(attempt);
        attempt.link.onFailed(reason, group.loop.nanoTime());
        dial();
    }

    private void closeAttempts(boolean evenRequested) {
        for (Link link : links) {
            for (JoinAttempt attempt : List.copyOf(link.attempts)) {
                if (evenRequested || !attempt.isRequested()) {
                    attempt.close();
                    link.attempts.remove(attempt);
                }
            }
        }
    }

    void close() {
        retry.cancel();

        closeAttempts(true);
        links.forEach(link -> link.isForeign = true);
    }
}
