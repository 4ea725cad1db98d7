package dev.weft.cli.perftest;

import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;

/** The vote of a group's ranks. */
record GroupVote(Group group) implements Vote {
    @Override
    public boolean anyContinues(boolean continues) {
        return agree(1, continues) > 0;
    }

    @Override
    public long agree(long count, boolean continues) {
        long[] offer = {count, continues ? 0 : 1};
        group.allreduce(offer, Reduction.MIN);
        return offer[1] == 0 ? offer[0] : 0;
    }

    /** Tells whether every rank has this value. */
    boolean isUnanimous(int value) {
        long[] extremes = {value, -(long) value};
        group.allreduce(extremes, Reduction.MIN);
        return extremes[0] == -extremes[1];
    }
}
