package dev.weft.internal.worker;

import dev.weft.Snapshot;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.session.PublishedSessions;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Traffic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Follows one worker from other threads. It only reads the worker's fields, so it works while the worker is stuck. */
final class WorkerObserver {
    /** A failure that many endpoints share gives only so many warnings at once. */
    private static final int MOST_WARNINGS = 8;

    private final Engine engine;
    private final String name;
    private final long stallNanos;
    private final StallReport report = new StallReport();
    private final Rates rates;
    private final Unchanged rounds;
    private final Unchanged activity;
    private Map<Session, EndpointObserver> endpoints = Map.of();
    private long sinceProgressNanos;
    private boolean asleep;
    private boolean holdsWorkUp;
    private String stall = "";

    /** Its own task is queued, which no program is waiting for. */
    private volatile boolean asking;

    WorkerObserver(Engine engine, String name) {
        this.engine = engine;
        this.name = name;
        stallNanos = engine.state.settings.get(Keys.STALL_TIME);
        long now = System.nanoTime();
        rates = new Rates(now);
        rounds = new Unchanged(now);
        activity = new Unchanged(now);
    }

    /** Returns all traffic so far. */
    Traffic traffic() {
        return total(engine.state.published.copy());
    }

    private static Traffic total(PublishedSessions.Copy published) {
        published.sessions().forEach(session -> published.past().add(session.traffic));
        return published.past();
    }

    private void sample(long now) {
        PublishedSessions.Copy published = engine.state.published.copy();
        Traffic traffic = total(published);
        rates.sample(traffic, now);
        asleep = engine.progress.isAsleep();
        // A sleeper would wake for any work, so it counts as making progress.
        sinceProgressNanos = rounds.sample(asleep ? now : engine.state.rounds(), now);
        // Accesses to mapped memory need no progress.
        long idleNanos = Math.min(sinceProgressNanos, activity.sample(traffic.activity(), now));
        Map<Session, EndpointObserver> present = new LinkedHashMap<>();
        boolean hasOperations = false;
        for (Session session : published.sessions()) {
            EndpointObserver known = endpoints.get(session);
            EndpointObserver endpoint = known != null ? known : new EndpointObserver(session, now);
            endpoint.sample(now, stallNanos, sinceProgressNanos < Math.min(stallNanos, Monitor.PERIOD_NANOS));
            present.put(session, endpoint);
            hasOperations |= session.operations.count() > 0;
        }
        endpoints = present;
        boolean inCallback = engine.progress.isRunning();
        holdsWorkUp = inCallback || hasOperations || (engine.progress.hasTasks() && !asking);
        boolean isNeeded =
                holdsWorkUp || !present.isEmpty() || engine.tags.postedCount() > 0 || engine.connector.isListening();
        if (idleNanos < stallNanos || !isNeeded || engine.requests.guard.isClosed()) {
            stall = "";
        } else {
            stall = inCallback
                    ? "a callback has not returned, on thread " + threadName()
                    : "nothing drives it: no thread calls progress or waits";
        }
    }

    private String threadName() {
        Thread owner = engine.requests.guard.owner();
        return owner == null ? "" : owner.getName().isEmpty() ? owner.toString() : owner.getName();
    }

    /** Takes a sample, reports new stalls, and has quiet peers asked whether they make progress. */
    void review() {
        try {
            collectNotices().forEach(notice -> notice.publish(engine.state.log));
        } catch (RuntimeException | OutOfMemoryError failure) {
            engine.state.log.warnRarely("monitor", "Could not look for stalls of worker " + name + ": " + failure);
        }
    }

    private synchronized List<StallReport.Notice> collectNotices() {
        sample(System.nanoTime());
        List<StallReport.Notice> notices = new ArrayList<>();
        StallReport.Notice own = report.update(name, "", stall, holdsWorkUp);
        if (own != null) {
            notices.add(own);
        }
        boolean mayAsk = sinceProgressNanos < Monitor.PERIOD_NANOS && stallNanos != Setting.INFINITE && !asking;
        List<Session> quiet = new ArrayList<>();
        for (EndpointObserver endpoint : endpoints.values()) {
            String peer = endpoint.stall().isEmpty() ? "" : endpoint.session.peerName();
            StallReport.Notice notice =
                    endpoint.report.update(name, peer, endpoint.stall(), notices.size() < MOST_WARNINGS);
            if (notice != null) {
                notices.add(notice);
            }
            if (mayAsk && endpoint.takePing()) {
                quiet.add(endpoint.session);
            }
        }
        if (!quiet.isEmpty()) {
            asking = true;
            engine.progress.executeIfOpen(() -> {
                asking = false;
                quiet.forEach(session -> session.liveness.ask());
            });
        }
        return notices;
    }

    synchronized Snapshot.OfWorker snapshot() {
        long now = System.nanoTime();
        sample(now);
        Map<String, Long> statistics = Statistics.of(engine);
        rates.describe(statistics, now);
        statistics.put("sinceProgressMillis", TimeUnit.NANOSECONDS.toMillis(sinceProgressNanos));
        statistics.put("asleep", asleep ? 1L : 0L);
        return new SnapshotData.WorkerData(
                name,
                threadName(),
                stall,
                Collections.unmodifiableMap(statistics),
                endpoints.values().stream()
                        .map(endpoint -> endpoint.snapshot(now))
                        .toList());
    }
}
