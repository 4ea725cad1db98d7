package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/**
 * The algorithms on a binomial tree. Counting from the root, a rank's parent is its number without the lowest set bit, and its
 * subtree is a run of ranks that starts with it. Each takes log N steps.
 */
final class Trees {
    private Trees() {}

    static int fromRoot(Team team, int root) {
        return team.indexAt(-root);
    }

    /** Returns the distance to a rank's parent, which is also the most ranks that its subtree may have. */
    static int span(int fromRoot, int size) {
        return fromRoot == 0 ? Integer.highestOneBit(2 * size - 1) : Integer.lowestOneBit(fromRoot);
    }

    static void broadcast(Schedule schedule, Team team, MemorySegment buffer, long length, int root) {
        int place = fromRoot(team, root);
        int span = span(place, team.size);
        if (place != 0) {
            schedule.receive(team.peerAt(-span), buffer, 0, length);
            schedule.awaitAll();
        }
        for (int distance = span / 2; distance > 0; distance /= 2) {
            if (place + distance < team.size) {
                schedule.send(team.peerAt(distance), buffer, 0, length);
            }
        }
        schedule.awaitAll();
    }

    /** Combines the ranks in their order from the root, in windows of at most this length. Only the root has an output. */
    static void reduce(
            Schedule schedule,
            Team team,
            MemorySegment input,
            MemorySegment output,
            long length,
            int root,
            long window) {
        int place = fromRoot(team, root);
        int span = span(place, team.size);
        boolean isLeaf = span == 1 || place + 1 == team.size;
        MemorySegment incoming = isLeaf ? MemorySegment.NULL : schedule.scratch.take(Math.min(length, window));
        MemorySegment sum = place == 0 || isLeaf ? output : schedule.scratch.take(Math.min(length, window));
        for (long start = 0; start < length; start += window) {
            long bytes = Math.min(window, length - start);
            long sumOffset = place == 0 ? start : 0;
            MemorySegment partial = input;
            long partialOffset = start;
            for (int distance = 1; distance < span && place + distance < team.size; distance *= 2) {
                schedule.receive(team.peerAt(distance), incoming, 0, bytes);
                schedule.awaitAll();
                schedule.reduce(partial, partialOffset, incoming, 0, sum, sumOffset, bytes);
                partial = sum;
                partialOffset = sumOffset;
            }
            if (place != 0) {
                schedule.send(team.peerAt(-span), partial, partialOffset, bytes);
                schedule.awaitAll();
            }
        }
    }

    /** Brings each rank's block from its place in its buffer to that in the root's. */
    static void gather(Schedule schedule, Team team, Blocks blocks, MemorySegment buffer, long[] places, int root) {
        int place = fromRoot(team, root);
        int span = span(place, team.size);
        for (int distance = 1; distance < span && place + distance < team.size; distance *= 2) {
            blocks.receive(
                    schedule,
                    team.peerAt(distance),
                    buffer,
                    places,
                    team.indexAt(distance),
                    Math.min(distance, team.size - place - distance));
        }
        schedule.awaitAll();
        if (place != 0) {
            blocks.send(schedule, team.peerAt(-span), buffer, places, team.self, Math.min(span, team.size - place));
            schedule.awaitAll();
        }
    }

    /** Brings each rank the blocks of its subtree. */
    static void scatter(Schedule schedule, Team team, Blocks blocks, MemorySegment buffer, int root) {
        int place = fromRoot(team, root);
        int span = span(place, team.size);
        if (place != 0) {
            blocks.receive(
                    schedule, team.peerAt(-span), buffer, blocks.starts, team.self, Math.min(span, team.size - place));
            schedule.awaitAll();
        }
        for (int distance = span / 2; distance > 0; distance /= 2) {
            if (place + distance < team.size) {
                blocks.send(
                        schedule,
                        team.peerAt(distance),
                        buffer,
                        blocks.starts,
                        team.indexAt(distance),
                        Math.min(distance, team.size - place - distance));
            }
        }
        schedule.awaitAll();
    }
}
