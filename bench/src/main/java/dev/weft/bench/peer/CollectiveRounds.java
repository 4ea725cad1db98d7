package dev.weft.bench.peer;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.weft.collectives.DataType;
import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/**
 * What one of two ranks repeats, as {@code src/main/c/mpi_peer.c} does. A round writes a new float into every cache line that it
 * sends, and checks every line that it receives. The floats are whole numbers below 2^24, so their sums are exact. Rank 0 adds 1 to
 * them as a flag, which marks the last round of a turn.
 */
final class CollectiveRounds {
    static final int RANKS = 2;

    private enum Operation {
        ALLREDUCE,
        BROADCAST,
        ALL_TO_ALL
    }

    private final Group group;
    private final Operation operation;
    private final int rank;
    private final int size;
    private final int lines;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;
    private int number;

    CollectiveRounds(Group group, Traffic traffic) {
        this.group = group;
        operation = Operation.valueOf(traffic.subject().toUpperCase(Locale.ROOT));
        rank = group.rank();
        size = traffic.size();
        lines = Math.ceilDiv(size, Payload.CACHE_LINE);
        long length = (long) size * (operation == Operation.ALL_TO_ALL ? RANKS : 1);
        outgoing = Arena.global().allocate(length, Traffic.PAGE);
        incoming = Arena.global().allocate(length, Traffic.PAGE);
    }

    int operationsInRound() {
        return operation == Operation.BROADCAST ? RANKS : 1;
    }

    /** Returns the flag that rank 0 has passed. */
    boolean run(boolean isLast) {
        number++;
        int flag = isLast ? 1 : 0;
        int found = switch (operation) {
            case ALLREDUCE -> allreduce(flag);
            // The ranks take turns as the root, or it could run ahead and the time would be that of a flow.
            case BROADCAST -> broadcastFrom(1, broadcastFrom(0, flag));
            case ALL_TO_ALL -> allToAll(flag);
        };
        return found != 0;
    }

    private int allreduce(int flag) {
        write(0, firstValue(rank, 0) | flag);
        group.allreduce(outgoing, incoming, DataType.FLOAT, Reduction.SUM);
        return check(0, firstValue(0, 0) + firstValue(1, 0), RANKS);
    }

    private int broadcastFrom(int root, int flag) {
        if (rank == root) {
            write(0, firstValue(root, 0) | flag);
            group.broadcast(outgoing, root);
            return flag;
        }
        group.broadcast(incoming, root);
        return check(0, firstValue(root, 0), 1);
    }

    private int allToAll(int flag) {
        write(0, firstValue(rank, 0) | flag);
        write(size, firstValue(rank, 1) | flag);
        group.allToAll(outgoing, incoming);
        int found = check(0, firstValue(0, rank), 1);
        check(size, firstValue(1, rank), 1);
        return found;
    }

    private int firstValue(int sender, int receiver) {
        return (number & 0xFFFF) << 3 | sender << 2 | receiver << 1;
    }

    private void write(long offset, int first) {
        // Outside the loop, for the same reason as in Payload.
        outgoing.set(JAVA_FLOAT_UNALIGNED, offset, (float) first);
        for (int line = 1; line < lines; line++) {
            outgoing.set(JAVA_FLOAT_UNALIGNED, offset + (long) line * Payload.CACHE_LINE, (float) (first + line));
        }
    }

    /** Returns the block's flag. Each line's value is {@code step} more than the one before. */
    private int check(long offset, int expected, int step) {
        float found = incoming.get(JAVA_FLOAT_UNALIGNED, offset);
        int first = expected | ((int) found & 1);
        if (found != (float) first) {
            throw wrong(offset);
        }
        for (int line = 1; line < lines; line++) {
            long position = offset + (long) line * Payload.CACHE_LINE;
            if (incoming.get(JAVA_FLOAT_UNALIGNED, position) != (float) (first + step * line)) {
                throw wrong(position);
            }
        }
        return first & 1;
    }

    private IllegalStateException wrong(long position) {
        return new IllegalStateException("round " + number + " is wrong at byte " + position + " of rank " + rank);
    }
}
