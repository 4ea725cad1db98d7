package dev.weft.internal.protocol.tag;

import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Link;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WithdrawFrame;
import dev.weft.internal.wire.WithheldFrame;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link WithheldSearch} for each peer that keeps messages because it is held back. A receive is asked for only
 * once it has waited a moment, so that peers which are held back cost the others' traffic nothing.
 */
public final class WithheldSearches {
    private static final long TICK_NANOS = 1_000_000;

    /** How many probes are remembered from one tick to the next, and how many of their results. */
    private static final int MOST_PROBES = 64;

    private static final int FEW_RECEIVES = 128;

    private final Hub hub;
    private final TagMatcher matcher;
    private final IntrusiveQueue<WithheldSearch> active = new IntrusiveQueue<>();
    private final List<WithheldSearch> persistent = new ArrayList<>();
    private final List<Pattern> probes = new ArrayList<>();
    private final List<Sighting> sightings = new ArrayList<>();
    private final Runnable tick = this::tick;
    private boolean ticking;
    private long missedProbes;

    // The number of the first receive that was posted after the last tick but one, and after the last.
    private long firstRecent;
    private long firstSinceTick;

    WithheldSearches(Hub hub, TagMatcher matcher) {
        this.hub = hub;
        this.matcher = matcher;
    }

    public void onWithheld(Link link, long body, int length) {
        long tag = WithheldFrame.readTag(body, length);
        TagPeer peer = TagPeer.of(link);
        if (peer.search == null) {
            peer.search = new WithheldSearch(link, matcher, this);
            onHeldBackChanged(link);
        }
        peer.search.onWithheld(tag, WithheldFrame.requestId(body), WithheldFrame.length(body));
    }

    public void onReply(Link link, long body, int length) {
        long tag = WithheldFrame.readTag(body, length);
        WithheldSearch search = TagPeer.of(link).search;
        if (search == null) {
            throw new MalformedException("a reply does not answer any query");
        }
        search.onReply(tag, WithheldFrame.requestId(body), WithheldFrame.length(body));
        if (search.isLinked()) {
            search.advance(firstRecent);
            if (search.hasWork()) {
                startTicking();
            }
            relaxOrder();
        }
    }

    /** Starts or stops the search at a peer that is held back from now on, or is no longer, or whose link has ended. */
    public void onHeldBackChanged(Link link) {
        WithheldSearch search = link.tags instanceof TagPeer peer ? peer.search : null;
        if (search == null) {
            return;
        }
        search.reset();
        search.unlink();
        persistent.remove(search);
        sightings.removeIf(sighting -> sighting.search() == search);
        if (link.grants.isHeldBack()) {
            active.add(search);
        }
        matcher.searching = !active.isEmpty();
        if (matcher.searching) {
            startTicking();
        } else {
            matcher.posted.dropOrder();
        }
    }

    /** Takes a WITHDRAW frame, which may be for a message that was only sighted. */
    public void onWithdraw(Link link, long body, int length) {
        dropSightings(link, WithdrawFrame.readRequestId(body, length));
        link.grants.onWithheldGone();
    }

    void onPosted() {
        advancePersistent();
        startTicking();
    }

    /** Has a receive asked for again that went back to waiting. */
    void onReposted(long sequence) {
        for (WithheldSearch search = active.first(); search != null; search = active.after(search)) {
            search.rewindTo(sequence);
        }
        startTicking();
    }

    void onProbeMissed(long tag, long mask) {
        for (int index = 0; index < probes.size(); index++) {
            if (probes.get(index).tag() == tag && probes.get(index).mask() == mask) {
                return;
            }
        }
        if (probes.size() < MOST_PROBES) {
            Pattern probe = new Pattern(tag, mask);
            probes.add(probe);
            missedProbes = probes.size();
            persistent.forEach(search -> search.addProbes(List.of(probe)));
            advancePersistent();
            startTicking();
        } else {
            // A fair sample, so that a loop over more patterns than are remembered has each asked for in the end.
            long place = hub.random.nextLong(++missedProbes);
            if (place < MOST_PROBES) {
                probes.set((int) place, new Pattern(tag, mask));
            }
        }
    }

    void onTaken(WithheldSearch search, long senderId) {
        dropSightings(search.link(), senderId);
        if (!persistent.contains(search)) {
            persistent.add(search);
        }
        // A program that has taken what it probed for may probe for the same again.
        probes.clear();
    }

    void addSighting(Sighting sighting) {
        Pattern pattern = sighting.pattern();
        // A message that is here already might be an earlier one from the same peer.
        if (matcher.unexpected.find(pattern.tag(), pattern.mask()) == null
                && findSighting(pattern.tag(), pattern.mask()) == null) {
            sightings.removeIf(
                    old -> old.search() == sighting.search() && old.pattern().equals(pattern));
            if (sightings.size() == MOST_PROBES) {
                sightings.removeFirst();
            }
            sightings.add(sighting);
            matcher.shortcut.close();
        }
    }

    /** Returns a withheld message that a new receive may take at once. */
    @Nullable
    Sighting findSighting(long tag, long mask) {
        for (int index = 0; index < sightings.size(); index++) {
            Sighting sighting = sightings.get(index);
            if (sighting.isEarliestFor(tag, mask)
                    && matcher.posted.find(sighting.tag()) == null
                    && sighting.canBeTaken()) {
                return sighting;
            }
        }
        return null;
    }

    private void dropSightings(Link link, long senderId) {
        if (!sightings.isEmpty()) {
            sightings.removeIf(sighting -> sighting.search().link() == link && sighting.senderId() == senderId);
        }
    }

    private void advancePersistent() {
        for (int index = persistent.size() - 1; index >= 0; index--) {
            persistent.get(index).advance(firstRecent);
            if (!persistent.get(index).isPersistent()) {
                persistent.remove(index);
            }
        }
    }

    /** Sorting a few receives again at each tick costs less than keeping every receive in order. */
    private void relaxOrder() {
        if (persistent.isEmpty() && matcher.posted.count() <= FEW_RECEIVES) {
            matcher.posted.dropOrder();
        }
    }

    private void startTicking() {
        if (!ticking && matcher.searching) {
            ticking = true;
            firstSinceTick = matcher.posted.nextSequence();
            hub.owner.loop().schedule(TICK_NANOS, tick);
        }
    }

    private void tick() {
        ticking = false;
        firstRecent = firstSinceTick;
        boolean more = false;
        for (WithheldSearch search = active.first(); search != null; search = active.after(search)) {
            search.addProbes(probes);
            search.advance(firstRecent);
            more |= search.hasWork();
        }
        relaxOrder();
        probes.clear();
        if (more) {
            startTicking();
        }
    }
}
