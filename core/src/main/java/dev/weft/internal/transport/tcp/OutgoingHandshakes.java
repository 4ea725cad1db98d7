package dev.weft.internal.transport.tcp;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;

/**
 * Limits how many secured connections a worker sets up with one address at a time. If thousands started together, each would
 * be silent for so long that the server took it for a stranger's.
 */
final class OutgoingHandshakes {
    static final int MOST_PER_TARGET = 32;

    private static final class Target {
        int running;
        final LinkedHashSet<ConnectAttempt> waiting = new LinkedHashSet<>();
    }

    private final Map<InetSocketAddress, Target> targets = new HashMap<>();

    /** Returns whether the attempt may start now. If not, {@link ConnectAttempt#onTurn} follows. */
    boolean enter(InetSocketAddress address, ConnectAttempt attempt) {
        Target target = targets.computeIfAbsent(address, _ -> new Target());
        if (target.running < MOST_PER_TARGET) {
            target.running++;
            return true;
        }
        target.waiting.add(attempt);
        return false;
    }

    /** Is called once for each attempt that has entered. */
    void leave(InetSocketAddress address, ConnectAttempt attempt) {
        Target target = targets.get(address);
        if (target == null || target.waiting.remove(attempt)) {
            return;
        }
        if (!target.waiting.isEmpty()) {
            target.waiting.removeFirst().onTurn();
        } else if (--target.running == 0) {
            targets.remove(address);
        }
    }

    /** Starts no further attempt. */
    void close() {
        targets.clear();
    }
}
