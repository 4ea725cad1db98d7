package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * A network that exists only in this JVM, with the transport {@code memory}. All its chance comes from one seed, so on
 * the virtual clock and with one thread a run repeats exactly. Its monitor guards whatever two workers share.
 */
public final class World {
    /** The transport's name. */
    public static final String TRANSPORT = "memory";

    static final long NEVER = Long.MAX_VALUE;

    private static final int FIRST_FREE_PORT = 32768;

    final Conditions conditions;

    private final SplittableRandom random;
    private final boolean virtual;
    private final Map<Long, MemoryTransport> transports = new HashMap<>();
    private final Map<InetSocketAddress, MemoryLine> lines = new HashMap<>();
    private final List<String> violations = new ArrayList<>(0);
    private final BitSet sentFrameIds = new BitSet();
    private final BitSet lostFrameIds = new BitSet();
    private final long origin;
    private long virtualNanos;
    private int nextPort = FIRST_FREE_PORT;
    private int sleepers;
    private int openSockets;
    private int doomedFrameId = -1;

    private World(long seed, Conditions conditions, boolean virtual) {
        this.random = new SplittableRandom(seed);
        this.conditions = conditions;
        this.virtual = virtual;
        this.origin = virtual ? 0 : System.nanoTime();
    }

    /** Makes a world on the real clock, which any number of threads may use. */
    public static World real(long seed, Conditions conditions) {
        return new World(seed, conditions, false);
    }

    /** Makes a world for one thread, whose clock moves only by polls, sleeps and {@link #advanceTo}. */
    public static World virtual(long seed, Conditions conditions) {
        return new World(seed, conditions, true);
    }

    /** Makes a stand-in for a process, to open a context on. */
    public Node newNode() {
        return new Node(this);
    }

    /** Returns the nanoseconds since this world began. */
    public long now() {
        return virtual ? virtualNanos : System.nanoTime() - origin;
    }

    /** Moves the virtual clock, but never back. */
    public void advanceTo(long nanos) {
        virtualNanos = Math.max(virtualNanos, nanos);
    }

    /** Loses the first frame with this id, and breaks its connection. */
    public synchronized void loseFirst(int frameId) {
        doomedFrameId = frameId;
    }

    /** Returns the ids of the frames that have been sent. A call message has id 0. */
    public synchronized BitSet sentFrameIds() {
        return (BitSet) sentFrameIds.clone();
    }

    /** Returns the ids of the frames that were made to fail. */
    public synchronized BitSet lostFrameIds() {
        return (BitSet) lostFrameIds.clone();
    }

    /** Returns how many ends of lanes and calls are open. */
    public synchronized int openSockets() {
        return openSockets;
    }

    /** Returns the rules of the transport interface that its users broke, in case they swallowed the error. */
    public synchronized List<String> violations() {
        return List.copyOf(violations);
    }

    synchronized AssertionError violation(String rule) {
        violations.add(rule);
        return new AssertionError(rule);
    }

    synchronized long nextLong() {
        return random.nextLong();
    }

    synchronized int nextInt(int bound) {
        return random.nextInt(bound);
    }

    boolean happens(double chance) {
        if (chance == 0) {
            return false;
        }
        synchronized (this) {
            return random.nextDouble() < chance;
        }
    }

    /** Returns when something that starts now arrives. */
    long arrival() {
        long longest = conditions.longestDelayNanos();
        return longest == 0 ? 0 : now() + Math.floorMod(nextLong(), longest);
    }

    /** Notes a frame, and decides whether it is lost. */
    synchronized boolean loses(int frameId) {
        sentFrameIds.set(frameId);
        boolean lost =
                (frameId == doomedFrameId && !lostFrameIds.get(frameId)) || happens(conditions.laneFailureChance());
        if (lost) {
            lostFrameIds.set(frameId);
        }
        return lost;
    }

    synchronized void countSockets(int change) {
        openSockets += change;
    }

    synchronized void publish(long uuid, MemoryTransport transport) {
        transports.put(uuid, transport);
    }

    synchronized void withdraw(long uuid) {
        transports.remove(uuid);
    }

    synchronized MemoryTransport transport(long uuid) {
        return transports.get(uuid);
    }

    synchronized int freePort() {
        return nextPort++;
    }

    synchronized void bind(MemoryLine line) {
        if (lines.putIfAbsent(line.address(), line) != null) {
            throw new WeftException(Status.BUSY.withDetail(line.address() + " is taken"));
        }
    }

    synchronized void unbind(MemoryLine line) {
        lines.remove(line.address(), line);
    }

    synchronized MemoryLine line(InetSocketAddress address) {
        MemoryLine exact = lines.get(address);
        return exact != null ? exact : lines.get(new InetSocketAddress(address.getPort()));
    }

    /** Tells sleeping loops to look again. */
    synchronized void changed() {
        if (sleepers > 0) {
            notifyAll();
        }
    }

    /** Blocks until the loop has work, the deadline passes or the thread is interrupted. */
    synchronized void sleep(MemoryLoop loop, long deadline) {
        if (virtual) {
            long until = Math.min(deadline, loop.due());
            if (until == NEVER) {
                throw violation("the only thread of a virtual world went to sleep for ever");
            }
            advanceTo(until);
            return;
        }
        sleepers++;
        try {
            for (long left; (left = Math.min(deadline, loop.due()) - now()) > 0; ) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            sleepers--;
        }
    }
}
