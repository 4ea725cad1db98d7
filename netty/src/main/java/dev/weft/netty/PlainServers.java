package dev.weft.netty;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.function.LongSupplier;

/**
 * The servers that have lately turned out not to be Weft's, for the event loops of one factory. They are forgotten after a
 * while, so that clients notice a server that has moved to Weft.
 */
final class PlainServers {
    static final Duration MEMORY = Duration.ofMinutes(1);
    static final int CAPACITY = 4096;

    private final LongSupplier clock;
    private final LinkedHashMap<InetSocketAddress, Long> foundNanos = new LinkedHashMap<>();

    PlainServers(LongSupplier clock) {
        this.clock = clock;
    }

    synchronized boolean contains(InetSocketAddress server) {
        Long found = foundNanos.get(server);
        return found != null && clock.getAsLong() - found < MEMORY.toNanos();
    }

    synchronized void remove(InetSocketAddress server) {
        foundNanos.remove(server);
    }

    synchronized void add(InetSocketAddress server) {
        foundNanos.putLast(server, clock.getAsLong());
        if (foundNanos.size() > CAPACITY) {
            foundNanos.pollFirstEntry();
        }
    }
}
