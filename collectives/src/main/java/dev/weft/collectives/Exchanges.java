package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/** The algorithms in which every rank exchanges with those at distances of 1, 2, 4 and so on, in log N rounds. */
final class Exchanges {
    private Exchanges() {}

    /** The dissemination barrier. */
    static void barrier(Schedule schedule, Team team) {
        for (int distance = 1; distance < team.size; distance *= 2) {
            schedule.send(team.peerAt(distance), MemorySegment.NULL, 0, 0);
            schedule.receive(team.peerAt(-distance), MemorySegment.NULL, 0, 0);
            schedule.awaitAll();
        }
    }

    /** Recursive doubling. The ranks beyond a power of two hand their values to a lower one, and get the result from it. */
    static void allreduce(Schedule schedule, Team team, MemorySegment input, MemorySegment output, long length) {
        int active = Integer.highestOneBit(team.size);
        if (team.self >= active) {
            schedule.send(team.peerAt(-active), input, 0, length);
            schedule.awaitAll();
            schedule.receive(team.peerAt(-active), output, 0, length);
            schedule.awaitAll();
            return;
        }
        MemorySegment incoming = schedule.scratch.take(length);
        MemorySegment partial = input;
        boolean hasExtra = team.self + active < team.size;
        if (hasExtra) {
            schedule.receive(team.peerAt(active), incoming, 0, length);
            schedule.awaitAll();
            schedule.reduce(input, 0, incoming, 0, output, 0, length);
            partial = output;
        }
        for (int bit = 1; bit < active; bit *= 2) {
            int partner = team.self ^ bit;
            schedule.send(team.peer(partner), partial, 0, length);
            schedule.receive(team.peer(partner), incoming, 0, length);
            schedule.awaitAll();
            // Both partners combine in the same order, so that they get the same bits.
            boolean isLower = team.self < partner;
            schedule.reduce(isLower ? partial : incoming, 0, isLower ? incoming : partial, 0, output, 0, length);
            partial = output;
        }
        schedule.onEveryRank();
        if (hasExtra) {
            schedule.send(team.peerAt(active), output, 0, length);
            schedule.awaitAll();
        }
    }

    /** Bruck's allgather, without its rotation: each round doubles the run of blocks that a rank has, and each block arrives once. */
    static void allgather(Schedule schedule, Team team, Blocks blocks, MemorySegment buffer) {
        for (int distance = 1; distance < team.size; distance *= 2) {
            startAllgatherRound(schedule, team, blocks, buffer, distance);
            schedule.awaitAll();
        }
    }

    static void startAllgatherRound(Schedule schedule, Team team, Blocks blocks, MemorySegment buffer, int distance) {
        int count = Math.min(distance, team.size - distance);
        blocks.receive(schedule, team.peerAt(distance), buffer, blocks.starts, team.indexAt(distance), count);
        blocks.send(schedule, team.peerAt(-distance), buffer, blocks.starts, team.self, count);
    }

    /** A scatter and then an allgather, so that no rank sends more than twice the vector. */
    static void broadcast(Schedule schedule, Team team, Blocks blocks, MemorySegment buffer, int root) {
        Trees.scatter(schedule, team, blocks, buffer, root);
        for (int distance = 1; distance < team.size; distance *= 2) {
            int count = Math.min(distance, team.size - distance);
            if (lacks(Trees.fromRoot(team, root), distance + count, team.size)) {
                blocks.receive(schedule, team.peerAt(distance), buffer, blocks.starts, team.indexAt(distance), count);
            }
            if (lacks(Math.floorMod(team.self - distance - root, team.size), distance + count, team.size)) {
                blocks.send(schedule, team.peerAt(-distance), buffer, blocks.starts, team.self, count);
            }
            schedule.awaitAll();
        }
    }

    /** Tells whether the scatter has left a rank with fewer blocks than this. */
    private static boolean lacks(int fromRoot, int blockCount, int size) {
        return blockCount > Math.min(Trees.span(fromRoot, size), size - fromRoot);
    }
}
