package dev.weft.internal.protocol.tag;

import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.session.WorkerState;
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

    private final WorkerState worker;
    private final TagMatcher matcher;
    private final IntrusiveQueue<WithheldSearch> active = new IntrusiveQueue<>();
    private final SessionMap<WithheldSearch> bySession = new SessionMap<>();

    /** The searches that have just found a message, and so ask for new receives at once. */
    private final List<WithheldSearch> immediate = new ArrayList<>();

    private final List<TagPattern> probes = new ArrayList<>();
    private final List<ProbeResult> results = new ArrayList<>();
    private final Runnable tick = this::tick;
    private boolean ticking;
    private long missedProbes;

    // The number of the first receive that was posted after the last tick but one, and after the last.
    private long firstRecent;
    private long firstSinceTick;

    WithheldSearches(WorkerState worker, TagMatcher matcher) {
        this.worker = worker;
        this.matcher = matcher;
    }

    public void onWithheld(Session session, long body, int length) {
        long tag = WithheldFrame.readTag(body, length);
        WithheldSearch search = bySession.get(session);
        if (search == null) {
            search = bySession.put(session, new WithheldSearch(session, matcher, this));
            onHeldBackChanged(session);
        }
        search.onWithheld(tag, WithheldFrame.requestId(body), WithheldFrame.length(body));
    }

    public void onReply(Session session, long body, int length) {
        long tag = WithheldFrame.readTag(body, length);
        WithheldSearch search = bySession.get(session);
        if (search == null) {
            throw new MalformedException("a reply does not answer any query");
        }
        search.onReply(tag, WithheldFrame.requestId(body), WithheldFrame.length(body));
        if (search.isLinked()) {
            search.advance(firstRecent);
            if (search.hasWork()) {
                startTicking();
            }
            dropOrderIfCheap();
        }
    }

    /** Starts or stops the search at a peer that is held back from now on, or is no longer, or whose session has ended. */
    public void onHeldBackChanged(Session session) {
        WithheldSearch search = bySession.get(session);
        if (search == null) {
            return;
        }
        search.reset();
        search.unlink();
        immediate.remove(search);
        results.removeIf(result -> result.search() == search);
        if (session.grants.isHeldBack()) {
            active.add(search);
        }

        if (isActive()) {
            startTicking();
        } else {
            matcher.posted.dropOrder();
        }
    }

    /** Takes a WITHDRAW frame, which may be for a message that only a probe has found. */
    public void onWithdraw(Session session, long body, int length) {
        dropResults(session, WithdrawFrame.readRequestId(body, length));
        session.grants.onWithheldGone();
    }

    void onEnded(Session session) {
        onHeldBackChanged(session);
        bySession.remove(session);
    }

    /** Tells whether any peer that is held back withholds messages. */
    boolean isActive() {
        return !active.isEmpty();
    }

    void onPosted() {
        advanceImmediate();
        startTicking();
    }

    /** Has the peers asked again for a receive that was posted again. */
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
            TagPattern probe = new TagPattern(tag, mask);
            probes.add(probe);
            missedProbes = probes.size();
            immediate.forEach(search -> search.addProbes(List.of(probe)));
            advanceImmediate();
            startTicking();
        } else {
            // A fair sample, so that a loop over more patterns than are remembered has each asked for in the end.
            long place = worker.random.nextLong(++missedProbes);
            if (place < MOST_PROBES) {
                probes.set((int) place, new TagPattern(tag, mask));
            }
        }
    }

    void onTaken(WithheldSearch search, long senderId) {
        dropResults(search.session(), senderId);
        if (!immediate.contains(search)) {
            immediate.add(search);
        }
        // A program that has taken what it probed for may probe for the same again.
        probes.clear();
    }

    void addResult(ProbeResult result) {
        TagPattern pattern = result.pattern();
        // A message that is here already might be an earlier one from the same peer.
        Session session = result.search().session();
        if (!matcher.unexpected.mayHave(session, pattern.tag(), pattern.mask())
                && findResult(session, pattern.tag(), pattern.mask()) == null) {
            results.removeIf(
                    old -> old.search() == result.search() && old.pattern().equals(pattern));
            if (results.size() == MOST_PROBES) {
                results.removeFirst();
            }
            results.add(result);
            matcher.direct.close();
        }
    }

    /** Returns a withheld message that a new receive may take at once, from one peer or from any. */
    @Nullable
    ProbeResult findResult(@Nullable Session from, long tag, long mask) {
        for (int index = 0; index < results.size(); index++) {
            ProbeResult result = results.get(index);
            Session sender = result.search().session();
            if ((from == null || from == sender)
                    && result.isEarliestFor(tag, mask)
                    && matcher.posted.find(sender, result.tag()) == null
                    && !isAlsoAnnounced(result)) {
                return result;
            }
        }
        return null;
    }

    /** Only a faulty peer does that, and it must not make a user's receive throw. */
    private boolean isAlsoAnnounced(ProbeResult result) {
        return matcher.rendezvous.isAnnounced(result.search().session(), result.senderId());
    }

    private void dropResults(Session session, long senderId) {
        if (!results.isEmpty()) {
            results.removeIf(result -> result.search().session() == session && result.senderId() == senderId);
        }
    }

    private void advanceImmediate() {
        for (int index = immediate.size() - 1; index >= 0; index--) {
            immediate.get(index).advance(firstRecent);
            if (!immediate.get(index).isImmediate()) {
                immediate.remove(index);
            }
        }
    }

    /** Sorting a few receives again at each tick costs less than keeping every receive in order. */
    private void dropOrderIfCheap() {
        if (immediate.isEmpty() && matcher.posted.count() <= FEW_RECEIVES) {
            matcher.posted.dropOrder();
        }
    }

    private void startTicking() {
        if (!ticking && isActive()) {
            ticking = true;
            firstSinceTick = matcher.posted.nextSequence();
            worker.loop.schedule(TICK_NANOS, tick);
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
        dropOrderIfCheap();
        probes.clear();
        if (more) {
            startTicking();
        }
    }
}
