package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/** The algorithms in which each rank has a different block for each other one. */
final class AllToAll {
    /** How many exchanges are under way at once. */
    private static final int WINDOW = 8;

    private AllToAll() {}

    /** Bruck's algorithm: a block makes one hop for each set bit of its distance, so a rank sends log N messages. */
    static void bruck(Schedule schedule, Team team, MemorySegment input, MemorySegment output, long block) {
        int size = team.size;
        MemorySegment byDistance = schedule.scratch.take(size * block);
        MemorySegment outgoing = schedule.scratch.take(size / 2 * block);
        MemorySegment incoming = schedule.scratch.take(size / 2 * block);
        long before = team.self * block;
        schedule.copy(input, before, byDistance, 0, size * block - before);
        schedule.copy(input, 0, byDistance, size * block - before, before);
        for (int bit = 1; bit < size; bit *= 2) {
            long length = 0;
            for (int first = bit; first < size; first += 2 * bit) {
                long run = Math.min(bit, size - first) * block;
                schedule.copy(byDistance, first * block, outgoing, length, run);
                length += run;
            }
            schedule.send(team.peerAt(bit), outgoing, 0, length);
            schedule.receive(team.peerAt(-bit), incoming, 0, length);
            schedule.awaitAll();
            for (int first = bit; first < size; first += 2 * bit) {
                schedule.copy(
                        incoming,
                        (first - bit) / 2 * block,
                        byDistance,
                        first * block,
                        Math.min(bit, size - first) * block);
            }
        }
        for (int distance = 0; distance < size; distance++) {
            schedule.copy(byDistance, distance * block, output, team.indexAt(-distance) * block, block);
        }
    }

    /** Sends each block straight to its rank. An empty one is sent too, so that its receiver can check its length. */
    static void pairwise(
            Schedule schedule, Team team, MemorySegment input, Blocks sent, MemorySegment output, Blocks received) {
        for (int distance = 1; distance < team.size; distance++) {
            int source = team.indexAt(-distance);
            int destination = team.indexAt(distance);
            schedule.receive(team.peer(source), output, received.starts[source], received.lengths[source]);
            schedule.send(team.peer(destination), input, sent.starts[destination], sent.lengths[destination]);
            if (distance % WINDOW == 0) {
                schedule.awaitAll();
            }
        }
        schedule.copy(input, sent.starts[team.self], output, received.starts[team.self], sent.lengths[team.self]);
        schedule.awaitAll();
    }
}
