package dev.weft.internal.transport.tcp;

import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.transport.Suspension;
import java.util.ArrayDeque;

/**
 * Decides when each of a worker's lanes reads and writes.
 *
 * <p>The few lanes that were busy lately are <em>hot</em>: progress calls read them directly, which saves the
 * call that would ask whether to. The others wait for the poller. A <em>round</em> is the time from one drain to the
 * next, and a lane that sends more than once in a round coalesces.
 */
final class Scheduler {
    static final int HOT_LANES = 4;

    /** The reads without input after which a lane cools: about a millisecond of spinning. */
    static final int PATIENCE = 2048;

    /** One read can bring 20,000 frames, which would keep the other lanes waiting for a millisecond. */
    static final int FRAMES_PER_SHARED_TURN = 128;

    private final EpollEventLoop poller;
    private final ArrayDeque<TcpLane> readers = new ArrayDeque<>();
    private final ArrayDeque<Writing> writers = new ArrayDeque<>();
    private final ArrayDeque<Writing> latecomers = new ArrayDeque<>();
    private final Suspension suspension = new Suspension();
    private int hotCount;
    private int crowdedCalls;
    private long round;
    private boolean progressing;
    private boolean contended;

    Scheduler(EpollEventLoop poller) {
        this.poller = poller;
    }

    long round() {
        return round;
    }

    /** Tells whether a drain is about to follow. */
    boolean isProgressing() {
        return progressing;
    }

    void addReader(TcpLane lane) {
        readers.add(lane);
        suspension.resume();
    }

    void addWriter(Writing writing) {
        writers.add(writing);
        suspension.resume();
    }

    /** Has a lane write at the start of the next progress call, or before sleeping. */
    void addLatecomer(Writing writing) {
        latecomers.add(writing);
        suspension.resume();
    }

    /** Returns how many frames a lane may deliver in this round. */
    int framesPerTurn() {
        return contended ? FRAMES_PER_SHARED_TURN : Integer.MAX_VALUE;
    }

    /**
     * Gives out a hot place. Each costs every progress call a read, so only the first is for a lane that is not busy.
     * If there is none, the poller looks on every call for a while instead.
     */
    boolean takeHotPlace(boolean busy) {
        if (hotCount >= (busy ? HOT_LANES : 1)) {
            crowdedCalls = PATIENCE;
            suspension.resume();
            return false;
        }
        hotCount++;
        return true;
    }

    void leaveHotPlace() {
        hotCount--;
    }

    boolean suspend(Runnable onWake) {
        return suspension.suspendIf(
                crowdedCalls == 0 && readers.isEmpty() && writers.isEmpty() && latecomers.isEmpty(), onWake);
    }

    int progress() {
        progressing = true;
        if (crowdedCalls > 0) {
            crowdedCalls--;
            poller.lookSoon();
        }
        hurryLatecomers();
        int work = writers.isEmpty() ? 0 : serveWriters();
        contended = readers.size() > 1 || crowdedCalls > 0;
        for (int left = readers.size(); left > 0 && !readers.isEmpty(); left--) {
            work += readers.remove().takeReadingTurn();
        }
        return work;
    }

    int drain() {
        int work = 0;
        if (!writers.isEmpty()) {
            work = serveWriters();
            // What the events of that pass sent must leave too, but its own events can wait, or this might never end.
            writeAll();
        }
        progressing = false;
        round++;
        return work;
    }

    boolean arm() {
        hurryLatecomers();
        writeAll();
        crowdedCalls = 0;
        for (int left = readers.size(); left > 0; left--) {
            readers.remove().prepareToSleep();
        }
        return readers.isEmpty() && writers.isEmpty();
    }

    void close() {
        readers.clear();
        writers.clear();
        latecomers.clear();
    }

    private void hurryLatecomers() {
        while (!latecomers.isEmpty()) {
            latecomers.remove().hurry();
        }
    }

    private int serveWriters() {
        int work = 0;
        for (int left = writers.size(); left > 0 && !writers.isEmpty(); left--) {
            work += writers.remove().takeTurn();
        }
        return work;
    }

    private void writeAll() {
        for (int left = writers.size(); left > 0; left--) {
            writers.remove().writeQuietly();
        }
    }
}
