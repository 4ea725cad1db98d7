package dev.weft.cli.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Chooses the pairs of one transport's ports to try. With few ports that is every pair. With many, each port is tried until it
 * has reached one, so two hosts with eight rails need eight trials and not 64.
 */
final class Pairing {
    private static final int MOST_FOR_EVERY_PAIR = 16;
    private static final int MOST_TRIALS = 48;

    private final List<Route> untried = new ArrayList<>();
    private final Set<String> reachedHere = new HashSet<>();
    private final Set<String> reachedThere = new HashSet<>();
    private final boolean triesEveryPair;
    private int trials;

    Pairing(List<Port> here, List<Port> there, boolean oneHost) {
        // Hosts are usually cabled alike, so equal names come first, and then equal positions.
        for (int shift = 0; shift < there.size(); shift++) {
            for (int index = 0; index < here.size(); index++) {
                Port own = here.get(index);
                Port other = there.get((index + shift) % there.size());
                boolean staysOnHost = own.isSharedMemory() || own.isLoopback();
                if (own.isLoopback() == other.isLoopback() && (oneHost || !staysOnHost)) {
                    untried.add(new Route(own.transport(), own.name(), other.name()));
                }
            }
        }
        untried.sort(Comparator.comparing(route -> !route.here().equals(route.there())));
        triesEveryPair = untried.size() <= MOST_FOR_EVERY_PAIR;
    }

    Optional<Route> next() {
        if (trials++ >= MOST_TRIALS) {
            return Optional.empty();
        }
        Optional<Route> next = first(
                        route -> !reachedHere.contains(route.here()) && !reachedThere.contains(route.there()))
                .or(() -> first(route -> triesEveryPair || !bothPortsReachOthers(route)));
        next.ifPresent(untried::remove);
        return next;
    }

    private Optional<Route> first(Predicate<Route> condition) {
        return untried.stream().filter(condition).findFirst();
    }

    void connected(Route route) {
        reachedHere.add(route.here());
        reachedThere.add(route.there());
    }

    /** If so, a pair that does not connect is merely on different networks. */
    boolean bothPortsReachOthers(Route route) {
        return reachedHere.contains(route.here()) && reachedThere.contains(route.there());
    }

    List<Route> untried() {
        return List.copyOf(untried);
    }
}
