package dev.weft.collectives;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which of a group's ranks share a host. Hosts are numbered in the order of their lowest ranks, which are their leaders. */
final class Hosts {
    final int ownHost;

    /** The ranks of this host. */
    final Team neighbours;

    /** Null unless this rank is one of them. */
    final @Nullable Team leaders;

    /** Null if this rank is alone on its host. */
    @Nullable
    HostMemory memory;

    private final int[] hostOf;
    private final int[] placeOf;
    private final int[] leaderOf;

    /** Takes the function that gives a peer's host as any number. */
    Hosts(Team team, IntToLongFunction hostIds) {
        hostOf = new int[team.size];
        placeOf = new int[team.size];
        int[] counts = new int[team.size];
        int[] first = new int[team.size];
        Map<Long, Integer> numbers = new HashMap<>();
        for (int rank = 0; rank < team.size; rank++) {
            int host = numbers.computeIfAbsent(hostIds.applyAsLong(team.peer(rank)), _ -> numbers.size());
            hostOf[rank] = host;
            placeOf[rank] = counts[host]++;
            if (placeOf[rank] == 0) {
                first[host] = team.peer(rank);
            }
        }
        leaderOf = Arrays.copyOf(first, numbers.size());
        ownHost = hostOf[team.self];
        neighbours = new Team(
                IntStream.range(0, team.size)
                        .filter(rank -> hostOf[rank] == ownHost)
                        .map(team::peer)
                        .toArray(),
                placeOf[team.self]);
        leaders = neighbours.self == 0 ? new Team(leaderOf, ownHost) : null;
    }

    int count() {
        return leaderOf.length;
    }

    int hostOf(int rank) {
        return hostOf[rank];
    }

    /** Returns a rank's index among those of its host. */
    int placeOf(int rank) {
        return placeOf[rank];
    }

    /** Returns the peer that leads a host. */
    int leaderOf(int host) {
        return leaderOf[host];
    }
}
