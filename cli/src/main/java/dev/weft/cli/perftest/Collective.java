package dev.weft.cli.perftest;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The tests among ranks. Their buffers hold one block of {@code -s} bytes, or one for each rank. */
enum Collective {
    BARRIER,
    BROADCAST,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL;

    static Optional<Collective> named(String name) {
        return Arrays.stream(values()).filter(test -> test.label().equals(name)).findFirst();
    }

    static List<String> names() {
        return Arrays.stream(values()).map(Collective::label).toList();
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean reduces() {
        return this == REDUCE || this == ALLREDUCE || this == REDUCE_SCATTER;
    }

    boolean sendsBlockToEach() {
        return this == REDUCE_SCATTER || this == SCATTER || this == ALLTOALL;
    }

    boolean receivesBlockFromEach() {
        return this == GATHER || this == ALLGATHER || this == ALLTOALL;
    }

    /** Tells whether a rank has a result to check. */
    boolean receives(boolean isRoot) {
        return switch (this) {
            case BARRIER -> false;
            case BROADCAST -> !isRoot;
            case REDUCE, GATHER -> isRoot;
            default -> true;
        };
    }
}
