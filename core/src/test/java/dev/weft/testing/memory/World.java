package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.tcp.NetworkDevices;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * A host that exists only in this JVM. All its randomness comes from one seed, so on the virtual clock and with one
 * thread a run repeats exactly. Its monitor guards whatever two workers share.
 */
public final class World {
    /** Stands for a connection message among the ids of frames. */
    static final int CONNECTION_MESSAGE = 0;

    static final long NEVER = Long.MAX_VALUE;

    private static final int FIRST_FREE_PORT = 32768;
    private static final int FREE_PORTS = 28_000;

    public final Losses losses = new Losses(this);

    final Conditions conditions;
    final NetworkDevices devices;
    final List<WatchedHandshake> handshakes = new CopyOnWriteArrayList<>();

    private final SplittableRandom random;
    private final boolean virtual;
    private final Map<Long, SimulatedRingTransport> ringTransports = new HashMap<>();
    private final Map<InetSocketAddress, SimulatedServerChannel> servers = new HashMap<>();
    private final List<String> violations = new ArrayList<>(0);

    private final long origin;
    private long virtualNanos;
    private int portsUsed;
    private int sleepers;
    private boolean stripes;
    private int openSockets;
    private boolean resumes;
    boolean overstatesWindows;

    private World(long seed, Conditions conditions, boolean virtual) {
        this.random = new SplittableRandom(seed);
        this.conditions = conditions;
        this.virtual = virtual;
        this.origin = virtual ? 0 : System.nanoTime();
        devices = new SimulatedHost(this).devices();
    }

    /** Makes a world on the real clock, which any number of threads may use. */
    public static World real(long seed, Conditions conditions) {
        return new World(seed, conditions, false);
    }

    /** Makes a world for one thread, whose clock moves only by polls, sleeps and {@link #advanceTo}. */
    public static World virtual(long seed, Conditions conditions) {
        return new World(seed, conditions, true);
    }

    /** Makes a simulated process, to open a context on. */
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

    /** Has sockets count as leading to another host, so that sessions with bulk to move look for further links. */
    public void allowStriping() {
        stripes = true;
    }

    boolean stripes() {
        return stripes;
    }

    /** Has each acknowledgement of a group name a large window, as if its sender's budget had since run low. */
    public void overstateWindows() {
        overstatesWindows = true;
    }

    /** Says that every session asks to be resumed. */
    public void expectResuming() {
        resumes = true;
    }

    /** Tells whether rings stand in for RDMA, as lanes that leave the host and are no sockets. */
    boolean hasRingsForRdma() {
        return resumes && conditions.medium() == Conditions.Medium.RING;
    }

    boolean resumes() {
        return resumes;
    }

    /** Returns the TLS handshakes that are under way. */
    public List<WatchedHandshake> handshakes() {
        return List.copyOf(handshakes);
    }

    /** Returns how many sockets and ends of rings are open. */
    public synchronized int openSockets() {
        return openSockets;
    }

    /** Returns the address of the listening socket that was opened first. */
    public synchronized InetSocketAddress firstServer() {
        return Collections.min(servers.keySet(), Comparator.comparingInt(InetSocketAddress::getPort));
    }

    /** Returns the rules of the transport interface that were broken, in case a worker swallowed the error. */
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

    synchronized void countSockets(int change) {
        openSockets += change;
    }

    /** Returns how many of so many bytes a read or write moves. */
    int shorten(int length) {
        return length > 1 && happens(conditions.shortTransferChance()) ? 1 + nextInt(length) : length;
    }

    synchronized void publish(long uuid, SimulatedRingTransport transport) {
        ringTransports.put(uuid, transport);
    }

    synchronized void withdraw(long uuid) {
        ringTransports.remove(uuid);
    }

    synchronized SimulatedRingTransport ringTransport(long uuid) {
        return ringTransports.get(uuid);
    }

    /** Returns the address itself, or with a free port in place of port 0. */
    synchronized InetSocketAddress withPort(InetSocketAddress address) {
        InetSocketAddress chosen = address;
        while (chosen.getPort() == 0 || (address.getPort() == 0 && servers.containsKey(chosen))) {
            chosen = new InetSocketAddress(address.getAddress(), FIRST_FREE_PORT + portsUsed++ % FREE_PORTS);
        }
        return chosen;
    }

    synchronized void bind(SimulatedServerChannel server) {
        if (servers.putIfAbsent(server.address(), server) != null) {
            throw new WeftException(Status.BUSY.withDetail(server.address() + " is taken"));
        }
    }

    synchronized void unbind(SimulatedServerChannel server) {
        servers.remove(server.address(), server);
    }

    synchronized SimulatedServerChannel server(InetSocketAddress address) {
        SimulatedServerChannel exact = servers.get(address);
        return exact != null ? exact : servers.get(new InetSocketAddress(address.getPort()));
    }

    /** Tells sleeping loops to check for work. */
    synchronized void changed() {
        if (sleepers > 0) {
            notifyAll();
        }
    }

    /** Blocks until the loop has work, the deadline passes or the thread is interrupted. */
    synchronized void sleep(SimulatedLoop loop, long deadline) {
        if (virtual) {
            long until = Math.min(deadline, loop.wakeTime());
            if (until == NEVER) {
                throw violation("the only thread of a virtual world went to sleep for ever");
            }
            advanceTo(until);
            return;
        }
        sleepers++;
        try {
            for (long left; (left = Math.min(deadline, loop.wakeTime()) - now()) > 0; ) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            sleepers--;
        }
    }
}
