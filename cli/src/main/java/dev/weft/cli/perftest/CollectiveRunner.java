package dev.weft.cli.perftest;

import dev.weft.collectives.DataType;
import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;
import java.lang.foreign.MemorySegment;

/** One rank's part of a round. It lies between two barriers, so that the mean covers the slowest rank. */
final class CollectiveRunner extends MeasuredLoop {
    private final Group group;
    private final Collective test;
    private final CollectivePayload payload;
    private final boolean verifies;

    /** Counts through all rounds, so that no round's data is that of the one before. */
    private long iteration;

    /** The ranks take turns, because a fixed root could run ahead of the others and time only its own sends. */
    private int root;

    CollectiveRunner(Group group, Collective test, Parameters parameters, Buffers buffers) {
        super(new Meter(parameters, SAMPLE_NANOS));
        this.group = group;
        this.test = test;
        payload = new CollectivePayload(test, parameters.length(), group.rank(), group.size(), buffers::allocate);
        verifies = parameters.has(Flag.VERIFY);
    }

    @Override
    void begin() {
        group.barrier();
    }

    @Override
    void iterate(int count) {
        for (int index = 0; index < count; index++) {
            if (verifies) {
                payload.fill(iteration);
            }
            operate(payload.send, payload.receive);
            if (verifies) {
                payload.check(iteration, root);
            }
            iteration++;
            root = root + 1 == group.size() ? 0 : root + 1;
        }
    }

    private void operate(MemorySegment send, MemorySegment receive) {
        switch (test) {
            case BARRIER -> group.barrier();
            case BROADCAST -> group.broadcast(group.rank() == root ? send : receive, root);
            case REDUCE -> group.reduce(send, receive, DataType.INT, Reduction.SUM, root);
            case ALLREDUCE -> group.allreduce(send, receive, DataType.INT, Reduction.SUM);
            case REDUCE_SCATTER -> group.reduceScatter(send, receive, DataType.INT, Reduction.SUM);
            case GATHER -> group.gather(send, receive, root);
            case SCATTER -> group.scatter(send, receive, root);
            case ALLGATHER -> group.allgather(send, receive);
            case ALLTOALL -> group.allToAll(send, receive);
        }
    }

    @Override
    void finish(long iterations) {
        group.barrier();
    }
}
