package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The accepted connections whose TLS handshake or first message has not ended. Each is dropped at the connect timeout. While
 * there are as many as allowed, new ones stay in the kernel's backlog, and the timeout is shorter so that their turn comes.
 *
 * <p>What one host has beyond its own limit is dropped much sooner, and within a second while others may be waiting. It is
 * not refused at once, because an honest program may open thousands of connections before it makes progress on any.
 */
final class PendingAccepts implements Runnable {
    private static final int MOST_ENTRIES = 8192;

    /** A handshake can hold some 100 KiB of the heap. */
    private static final int MOST_SECURED_ENTRIES = 1024;

    private static final int MOST_PER_HOST = 256;
    private static final int TIMEOUT_DIVISOR_WHEN_FULL = 4;
    static final long EXCESS_NANOS_WHEN_FULL = 1_000_000_000;

    /** Dropping one takes a few system calls, during which established connections wait. */
    private static final int MOST_DROPS_PER_RUN = 32;

    /** One connection. */
    interface Entry {
        /** Reads what has arrived, which may remove it. Returns true if its peer has had to wait for this worker. */
        boolean catchUp();

        void evict(Status reason);
    }

    /** One host's entries, by when each was last known to be waiting for that host. */
    private static final class Host {
        final ByteBuffer key;
        final LinkedHashMap<Entry, Long> silentSinceNanos = new LinkedHashMap<>();

        Host(ByteBuffer key) {
            this.key = key;
        }
    }

    private record Arrival(@Nullable Host host, long nanos) {}

    private final EventLoop loop;
    private final long timeoutNanos;
    private final int capacity;
    private final int hostLimit;
    private final boolean secured;
    private final EventLoop.Timer timer;
    private final LinkedHashMap<Entry, Arrival> arrivals = new LinkedHashMap<>();
    private final Map<ByteBuffer, Host> hosts = new HashMap<>();

    /** The hosts that are over their limit, of which there can be only a few. */
    private final Set<Host> crowded = new LinkedHashSet<>();

    PendingAccepts(EventLoop loop, long socketLimit, long timeoutNanos, boolean secured) {
        this.loop = loop;
        this.timeoutNanos = timeoutNanos;
        this.secured = secured;
        capacity = Math.clamp(socketLimit / 4, 1, secured ? MOST_SECURED_ENTRIES : MOST_ENTRIES);
        hostLimit = Math.clamp(capacity / 16, 1, MOST_PER_HOST);
        timer = loop.newTimer(this);
    }

    int capacity() {
        return capacity;
    }

    boolean isFull() {
        return arrivals.size() >= capacity;
    }

    /** Adds a connection that awaits its first message. In a secured worker it has authenticated, and is no stranger. */
    void add(Entry entry, InetAddress from) {
        if (secured) {
            arrivals.put(entry, new Arrival(null, loop.nanoTime()));
            restartTimer();
        } else {
            addStranger(entry, from);
        }
    }

    void addStranger(Entry entry, InetAddress from) {
        // An IPv6 host can use any address of its /64.
        byte[] address = from.getAddress();
        Host host = hosts.computeIfAbsent(ByteBuffer.wrap(address, 0, Math.min(address.length, Long.BYTES)), Host::new);
        long now = loop.nanoTime();
        arrivals.put(entry, new Arrival(host, now));
        host.silentSinceNanos.put(entry, now);
        if (host.silentSinceNanos.size() > hostLimit) {
            crowded.add(host);
        }
        restartTimer();
    }

    void remove(Entry entry) {
        Arrival arrival = arrivals.remove(entry);
        if (arrival == null) {
            return;
        }
        if (arrival.host != null) {
            leave(arrival.host, entry);
        }
        restartTimer();
    }

    private void leave(Host host, Entry entry) {
        host.silentSinceNanos.remove(entry);
        if (host.silentSinceNanos.size() <= hostLimit) {
            crowded.remove(host);
        }
        if (host.silentSinceNanos.isEmpty()) {
            hosts.remove(host.key);
        }
    }

    @Override
    public void run() {
        long timeout = timeout();
        long excessTimeout = excessTimeout();
        for (int drops = 0; drops < MOST_DROPS_PER_RUN; drops++) {
            Host host = longestSilentCrowd();
            if (!arrivals.isEmpty() && longestWait() >= timeout) {
                dropOldest(timeout);
            } else if (host != null && longestSilence(host) >= excessTimeout) {
                dropExcess(host);
            } else {
                break;
            }
        }
        restartTimer();
    }

    private void dropOldest(long timeout) {
        Entry entry = arrivals.firstEntry().getKey();
        entry.catchUp();
        evictIfPending(entry, Failures.connectTimeout("the client did not say who it is", timeout));
    }

    private void dropExcess(Host host) {
        Entry entry = host.silentSinceNanos.firstEntry().getKey();
        if (entry.catchUp() && arrivals.containsKey(entry)) {
            host.silentSinceNanos.putLast(entry, loop.nanoTime());
        } else {
            evictIfPending(
                    entry, Status.LIMIT_EXCEEDED.withDetail("its host has over " + hostLimit + " silent connections"));
        }
    }

    private void evictIfPending(Entry entry, Status reason) {
        if (arrivals.containsKey(entry)) {
            remove(entry);
            entry.evict(reason);
        }
    }

    private void restartTimer() {
        if (arrivals.isEmpty()) {
            timer.cancel();
            return;
        }
        Host host = longestSilentCrowd();
        long excessDelay = host == null ? Long.MAX_VALUE : excessTimeout() - longestSilence(host);
        timer.start(Math.min(timeout() - longestWait(), excessDelay));
    }

    private @Nullable Host longestSilentCrowd() {
        return crowded.isEmpty()
                ? null
                : Collections.min(crowded, (one, other) -> Long.signum(silentSince(one) - silentSince(other)));
    }

    private long timeout() {
        return isFull() ? timeoutNanos / TIMEOUT_DIVISOR_WHEN_FULL : timeoutNanos;
    }

    private long excessTimeout() {
        return isFull() ? EXCESS_NANOS_WHEN_FULL : timeoutNanos / TIMEOUT_DIVISOR_WHEN_FULL;
    }

    private long longestWait() {
        return loop.nanoTime() - arrivals.firstEntry().getValue().nanos;
    }

    private long longestSilence(Host host) {
        return loop.nanoTime() - silentSince(host);
    }

    private static long silentSince(Host host) {
        return host.silentSinceNanos.firstEntry().getValue();
    }
}
