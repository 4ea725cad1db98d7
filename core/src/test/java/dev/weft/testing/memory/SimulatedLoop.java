package dev.weft.testing.memory;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.TlsHandshake;
import dev.weft.internal.transport.Lane;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** One worker's event loop in a {@link World}. It has no descriptor: see {@link Node#wakeTime()}. */
final class SimulatedLoop implements EventLoop {
    /** What a poll costs on the virtual clock, so that a wait that spins comes to an end. */
    private static final long POLL_NANOS = 1000;

    private static final int LONGEST_OFFLOAD_NANOS = 200_000;

    /** The classes whose timers serve only a handshake or a secured socket. */
    private static final Pattern SECURITY_TIMERS =
            Pattern.compile(".*\\.(security\\.|LaneAcceptor|RouteSelector|ConnectAttempt|PendingAccepts).*");

    /** The handshake that has had the latest event, and so is the one that offloads a step. A scripted lane has none. */
    WatchedHandshake runningHandshake;

    private final World world;
    private final Set<Runnable> unstartedWork = new LinkedHashSet<>();
    private final TreeSet<SimulatedTimer> timers = new TreeSet<>();

    /** Replaced on each change, since serving one source may add or remove others. */
    private Source[] sources = new Source[0];

    private long timerStarts;
    private long nextDeadline = World.NEVER;
    private boolean killed;
    private volatile boolean woken;
    private volatile boolean closed;

    private final class SimulatedTimer implements Timer, Comparable<SimulatedTimer> {
        private final Runnable task;
        private long deadline = World.NEVER;
        private long order;

        SimulatedTimer(Runnable task) {
            this.task = task;
        }

        @Override
        public void start(long delayNanos) {
            cancel();
            deadline = after(delayNanos);
            order = timerStarts++;
            if (isPending()) {
                timers.add(this);
                nextDeadline = Math.min(nextDeadline, deadline);
            }
        }

        @Override
        public boolean isPending() {
            return deadline != World.NEVER;
        }

        @Override
        public void cancel() {
            if (isPending()) {
                timers.remove(this);
                deadline = World.NEVER;
                nextDeadline = timers.isEmpty() ? World.NEVER : timers.first().deadline;
            }
        }

        @Override
        public int compareTo(SimulatedTimer other) {
            return deadline != other.deadline
                    ? Long.compare(deadline, other.deadline)
                    : Long.compare(order, other.order);
        }
    }

    SimulatedLoop(World world) {
        this.world = world;
    }

    @Override
    public long nanoTime() {
        return world.now();
    }

    @Override
    public Timer newTimer(Runnable task) {
        return new SimulatedTimer(task);
    }

    /** The work is done either first or last in the while that it takes, during which other events come. */
    @Override
    public void offload(Runnable work, Runnable next) {
        // Whether a warning is due depends on the real clock, so logging one must not use up random numbers.
        if (work.getClass().getNestHost() != TlsHandshake.class) {
            work.run();
            next.run();
            return;
        }
        WatchedHandshake handshake = runningHandshake;
        if (handshake != null) {
            handshake.onStep(true);
        }
        if (world.happens(0.5)) {
            work.run();
        } else {
            unstartedWork.add(work);
        }
        schedule(world.nextInt(LONGEST_OFFLOAD_NANOS), () -> {
            if (unstartedWork.remove(work)) {
                work.run();
            }
            if (handshake != null) {
                handshake.onStep(false);
            }
            next.run();
        });
    }

    @Override
    public int poll() {
        world.advanceTo(world.now() + POLL_NANOS);
        int work = 0;
        if (woken) {
            woken = false;
            work++;
        }
        if (readyTime() <= world.now()) {
            for (Source source : sources) {
                if (isReady(source)) {
                    source.serve();
                    work++;
                }
            }
        }
        long startedBefore = timerStarts;
        while (nextDeadline <= world.now() && timers.first().order < startedBefore) {
            SimulatedTimer due = timers.first();
            due.cancel();
            due.task.run();
            work++;
        }
        return work;
    }

    @Override
    public boolean canWait() {
        return true;
    }

    @Override
    public boolean arm() {
        return wakeTime() > world.now();
    }

    @Override
    public void sleep(long timeoutNanos) {
        world.sleep(this, after(timeoutNanos));
    }

    @Override
    public void relax() {
        Thread.onSpinWait();
    }

    @Override
    public void wakeUp() {
        woken = true;
        world.changed();
    }

    @Override
    public void close() {
        closed = true;
        unstartedWork.forEach(Runnable::run);
        unstartedWork.clear();
        List.copyOf(timers).forEach(Timer::cancel);
    }

    /** Names the pending timers that belong to handshakes. */
    List<String> handshakeTimers() {
        return timers.stream()
                .map(timer -> timer.task.getClass().getName())
                .filter(SECURITY_TIMERS.asMatchPredicate())
                .toList();
    }

    void add(Source source) {
        sources = Arrays.copyOf(sources, sources.length + 1);
        sources[sources.length - 1] = source;
    }

    /** Takes a source off the loop. It must never be ready again, since a poll that is under way may still ask it. */
    void remove(Source source) {
        int index = Arrays.asList(sources).indexOf(source);
        if (index >= 0) {
            Source[] rest = Arrays.copyOf(sources, sources.length - 1);
            System.arraycopy(sources, index + 1, rest, index, rest.length - index);
            sources = rest;
        }
    }

    /** Returns when a sleep would end. */
    long wakeTime() {
        if (closed) {
            return World.NEVER;
        }
        return woken ? 0 : Math.min(nextDeadline, readyTime());
    }

    /** Breaks the connection under a real lane. */
    void breakConnectionOf(Lane lane) {
        for (Source source : sources) {
            if (source.carries(lane)) {
                source.breakConnection();
            }
        }
    }

    void kill() {
        killed = true;
        for (Source source : sources) {
            source.kill();
        }
    }

    boolean isKilled() {
        return killed;
    }

    private long readyTime() {
        long earliest = World.NEVER;
        synchronized (world) {
            for (Source source : sources) {
                earliest = Math.min(earliest, source.readyTime());
            }
        }
        return earliest;
    }

    private boolean isReady(Source source) {
        synchronized (world) {
            return source.readyTime() <= world.now();
        }
    }

    private long after(long delayNanos) {
        long now = world.now();
        return delayNanos >= World.NEVER - now ? World.NEVER : now + Math.max(0, delayNanos);
    }
}
