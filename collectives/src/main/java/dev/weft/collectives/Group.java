package dev.weft.collectives;

import dev.weft.Context;
import dev.weft.collectives.Call.Kind;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Processes, called ranks, that exchange messages by number and do collective operations together.
 *
 * {@snippet :
 * try (Group group = Group.join(Bootstrap.fromEnvironment())) {
 *     double[] total = {group.rank()};
 *     group.allreduce(total, Reduction.SUM);
 * }
 * }
 *
 * <p>Every rank must call a group's collective operations in the same order, with the same lengths, types, reductions and roots.
 * Lengths are in bytes, and blocks follow each other in rank order. Wrap an array with {@link MemorySegment#ofArray}. An
 * operation is in place if its two buffers are the same, or if the shorter is this rank's block of the longer; otherwise they must not
 * overlap. Each has a form that starts it and returns a {@link GroupRequest}, and any number may be under way.
 *
 * <p>If a rank fails, or the ranks' calls differ, the group is broken: its operations throw {@link GroupException} at every
 * rank, and the survivors can {@link #shrink()} it. An interrupt of a waiting thread breaks it too.
 *
 * <p>Only one thread at a time may use a group and all the groups that come of it.
 */
public final class Group implements AutoCloseable {
    /** The source that matches every rank. */
    public static final int ANY_SOURCE = -1;

    /** The tag that matches every tag. */
    public static final int ANY_TAG = -1;

    /** The highest tag. */
    public static final int MAX_TAG = (int) Tags.USER_MASK;

    private final Communicator group;
    final LocalRank local;

    Group(Communicator group) {
        this.group = group;
        local = group.local;
    }

    /**
     * Joins with a context of its own, which has the settings of the environment.
     *
     * @throws GroupException if a rank is missing or doubled, or fails
     */
    public static Group join(Bootstrap bootstrap) {
        Context context = Context.open();
        try {
            return new Group(Joining.join(context, true, bootstrap, Tuning.DEFAULT, Joining.hostOf(context)));
        } catch (RuntimeException failure) {
            context.close();
            throw failure;
        }
    }

    /** Joins with a new worker of this context, which must stay open until the group is closed. */
    public static Group join(Context context, Bootstrap bootstrap) {
        return new Group(Joining.join(context, false, bootstrap, Tuning.DEFAULT, Joining.hostOf(context)));
    }

    /** Returns this process's rank, from 0. */
    public int rank() {
        return group.team.self;
    }

    /** Returns the number of ranks. */
    public int size() {
        return group.team.size;
    }

    /** Returns the rank that one of this group's has in the group that was joined. */
    public int joinedRank(int rank) {
        return group.team.peer(Objects.checkIndex(rank, size()));
    }

    /** Tells whether some of the ranks do their operations through shared memory. */
    public boolean sharesMemory() {
        return group.hosts != null;
    }

    /**
     * Sends a message, and returns when the buffer is free. For a long message that may be only once the destination receives it.
     * Messages from one rank are matched in the order of sending.
     */
    public void send(MemorySegment buffer, int destination, int tag) {
        transfer(buffer, destination, tag, false);
    }

    /** Starts {@link #send}. */
    public GroupRequest startSend(MemorySegment buffer, int destination, int tag) {
        return call(() -> Transfer.start(group, buffer, destination, tag, false));
    }

    /**
     * Receives the earliest message that matches.
     *
     * @param source a rank, or {@link #ANY_SOURCE}
     * @param tag a tag, or {@link #ANY_TAG}
     * @throws dev.weft.WeftException if the message is longer than the buffer; it is consumed, and the group goes on
     */
    public Received receive(MemorySegment buffer, int source, int tag) {
        return transfer(buffer, source, tag, true).received();
    }

    /** Starts {@link #receive}. */
    public GroupRequest startReceive(MemorySegment buffer, int source, int tag) {
        return call(() -> Transfer.start(group, buffer, source, tag, true));
    }

    private Transfer transfer(MemorySegment buffer, int rank, int tag, boolean receives) {
        local.enter();
        try {
            return Transfer.run(group, buffer, rank, tag, receives);
        } finally {
            local.exit();
        }
    }

    /** Returns when every rank has called it. */
    public void barrier() {
        run(Kind.BARRIER, MemorySegment.NULL, MemorySegment.NULL, null, null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Starts {@link #barrier()}. */
    public GroupRequest startBarrier() {
        return start(Kind.BARRIER, MemorySegment.NULL, MemorySegment.NULL, null, null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Copies the root's buffer to every rank's. */
    public void broadcast(MemorySegment buffer, int root) {
        run(Kind.BROADCAST, buffer, MemorySegment.NULL, null, null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Starts {@link #broadcast(MemorySegment, int)}. */
    public GroupRequest startBroadcast(MemorySegment buffer, int root) {
        return start(Kind.BROADCAST, buffer, MemorySegment.NULL, null, null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Combines all ranks' vectors into the root's. The other ranks' receive buffers are ignored. */
    public void reduce(MemorySegment send, MemorySegment receive, DataType type, Reduction reduction, int root) {
        run(Kind.REDUCE, send, receive, null, null, type, reduction, root);
    }

    /** Starts {@link #reduce(MemorySegment, MemorySegment, DataType, Reduction, int)}. */
    public GroupRequest startReduce(
            MemorySegment send, MemorySegment receive, DataType type, Reduction reduction, int root) {
        return start(Kind.REDUCE, send, receive, null, null, type, reduction, root);
    }

    /** Combines all ranks' vectors, and gives every rank the same bits. */
    public void allreduce(MemorySegment send, MemorySegment receive, DataType type, Reduction reduction) {
        run(Kind.ALLREDUCE, send, receive, null, null, type, reduction, 0);
    }

    /** Starts {@link #allreduce(MemorySegment, MemorySegment, DataType, Reduction)}. */
    public GroupRequest startAllreduce(MemorySegment send, MemorySegment receive, DataType type, Reduction reduction) {
        return start(Kind.ALLREDUCE, send, receive, null, null, type, reduction, 0);
    }

    /** Combines all ranks' vectors, and gives each rank its block of the result. The blocks are as long as the receive buffer. */
    public void reduceScatter(MemorySegment send, MemorySegment receive, DataType type, Reduction reduction) {
        run(Kind.REDUCE_SCATTER, send, receive, null, null, type, reduction, 0);
    }

    /** Starts {@link #reduceScatter(MemorySegment, MemorySegment, DataType, Reduction)}. */
    public GroupRequest startReduceScatter(
            MemorySegment send, MemorySegment receive, DataType type, Reduction reduction) {
        return start(Kind.REDUCE_SCATTER, send, receive, null, null, type, reduction, 0);
    }

    /** Combines all ranks' vectors, and gives each rank its block of the result. Every rank passes the same lengths. */
    public void reduceScatter(
            MemorySegment send, MemorySegment receive, long[] lengths, DataType type, Reduction reduction) {
        run(Kind.REDUCE_SCATTER, send, receive, given(lengths), null, type, reduction, 0);
    }

    /** Starts {@link #reduceScatter(MemorySegment, MemorySegment, long[], DataType, Reduction)}. */
    public GroupRequest startReduceScatter(
            MemorySegment send, MemorySegment receive, long[] lengths, DataType type, Reduction reduction) {
        return start(Kind.REDUCE_SCATTER, send, receive, given(lengths), null, type, reduction, 0);
    }

    /** Brings each rank's block to the root. The other ranks' receive buffers are ignored. */
    public void gather(MemorySegment send, MemorySegment receive, int root) {
        run(Kind.GATHER, send, receive, null, null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Starts {@link #gather(MemorySegment, MemorySegment, int)}. */
    public GroupRequest startGather(MemorySegment send, MemorySegment receive, int root) {
        return start(Kind.GATHER, send, receive, null, null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Brings each rank's block to the root. Every rank passes the same lengths. */
    public void gather(MemorySegment send, MemorySegment receive, long[] lengths, int root) {
        run(Kind.GATHER, send, receive, given(lengths), null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Starts {@link #gather(MemorySegment, MemorySegment, long[], int)}. */
    public GroupRequest startGather(MemorySegment send, MemorySegment receive, long[] lengths, int root) {
        return start(Kind.GATHER, send, receive, given(lengths), null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Gives each rank its block of the root's buffer. The other ranks' send buffers are ignored. */
    public void scatter(MemorySegment send, MemorySegment receive, int root) {
        run(Kind.SCATTER, send, receive, null, null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Starts {@link #scatter(MemorySegment, MemorySegment, int)}. */
    public GroupRequest startScatter(MemorySegment send, MemorySegment receive, int root) {
        return start(Kind.SCATTER, send, receive, null, null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Gives each rank its block of the root's buffer. Every rank passes the same lengths. */
    public void scatter(MemorySegment send, MemorySegment receive, long[] lengths, int root) {
        run(Kind.SCATTER, send, receive, given(lengths), null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Starts {@link #scatter(MemorySegment, MemorySegment, long[], int)}. */
    public GroupRequest startScatter(MemorySegment send, MemorySegment receive, long[] lengths, int root) {
        return start(Kind.SCATTER, send, receive, given(lengths), null, DataType.BYTE, Reduction.SUM, root);
    }

    /** Brings each rank's block to every rank. */
    public void allgather(MemorySegment send, MemorySegment receive) {
        run(Kind.ALLGATHER, send, receive, null, null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Starts {@link #allgather(MemorySegment, MemorySegment)}. */
    public GroupRequest startAllgather(MemorySegment send, MemorySegment receive) {
        return start(Kind.ALLGATHER, send, receive, null, null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Brings each rank's block to every rank. Every rank passes the same lengths. */
    public void allgather(MemorySegment send, MemorySegment receive, long[] lengths) {
        run(Kind.ALLGATHER, send, receive, given(lengths), null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Starts {@link #allgather(MemorySegment, MemorySegment, long[])}. */
    public GroupRequest startAllgather(MemorySegment send, MemorySegment receive, long[] lengths) {
        return start(Kind.ALLGATHER, send, receive, given(lengths), null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Sends each rank its block of the send buffer, and receives a block from each. All blocks have one length. */
    public void allToAll(MemorySegment send, MemorySegment receive) {
        run(Kind.ALL_TO_ALL, send, receive, null, null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Starts {@link #allToAll(MemorySegment, MemorySegment)}. */
    public GroupRequest startAllToAll(MemorySegment send, MemorySegment receive) {
        return start(Kind.ALL_TO_ALL, send, receive, null, null, DataType.BYTE, Reduction.SUM, 0);
    }

    /** Sends each rank its block of the send buffer, and receives a block from each. The two ranks of a block must agree on its length. */
    public void allToAll(MemorySegment send, long[] sendLengths, MemorySegment receive, long[] receiveLengths) {
        run(Kind.ALL_TO_ALL, send, receive, given(sendLengths), given(receiveLengths), DataType.BYTE, Reduction.SUM, 0);
    }

    /** Starts {@link #allToAll(MemorySegment, long[], MemorySegment, long[])}. */
    public GroupRequest startAllToAll(
            MemorySegment send, long[] sendLengths, MemorySegment receive, long[] receiveLengths) {
        return start(
                Kind.ALL_TO_ALL,
                send,
                receive,
                given(sendLengths),
                given(receiveLengths),
                DataType.BYTE,
                Reduction.SUM,
                0);
    }

    /** Replaces the values by their combination over all ranks. */
    public void allreduce(int[] values, Reduction reduction) {
        allreduceInPlace(MemorySegment.ofArray(values), DataType.INT, reduction);
    }

    /** Replaces the values by their combination over all ranks. */
    public void allreduce(long[] values, Reduction reduction) {
        allreduceInPlace(MemorySegment.ofArray(values), DataType.LONG, reduction);
    }

    /** Replaces the values by their combination over all ranks. */
    public void allreduce(float[] values, Reduction reduction) {
        allreduceInPlace(MemorySegment.ofArray(values), DataType.FLOAT, reduction);
    }

    /** Replaces the values by their combination over all ranks. */
    public void allreduce(double[] values, Reduction reduction) {
        allreduceInPlace(MemorySegment.ofArray(values), DataType.DOUBLE, reduction);
    }

    private void allreduceInPlace(MemorySegment values, DataType type, Reduction reduction) {
        allreduce(values, values, type, reduction);
    }

    private static long[] given(long[] lengths) {
        return Objects.requireNonNull(lengths, "lengths");
    }

    private void run(
            Kind kind,
            MemorySegment send,
            MemorySegment receive,
            long @Nullable [] lengths,
            long @Nullable [] receiveLengths,
            DataType type,
            Reduction reduction,
            int root) {
        local.enter();
        try {
            Collective operation = local.operations.prepare(true);
            operation.call.set(kind, send, receive, lengths, receiveLengths, type, reduction, root);
            local.operations.run(group, operation);
        } finally {
            local.exit();
        }
    }

    private GroupRequest start(
            Kind kind,
            MemorySegment send,
            MemorySegment receive,
            long @Nullable [] lengths,
            long @Nullable [] receiveLengths,
            DataType type,
            Reduction reduction,
            int root) {
        return call(() -> {
            Collective operation = local.operations.prepare(false);
            operation.call.set(kind, send, receive, lengths, receiveLengths, type, reduction, root);
            return local.operations.start(group, operation);
        });
    }

    /**
     * Divides the group. Every rank calls it, and those with the same colour form a new group, in the order of their keys and
     * then of their ranks. The failure of a rank breaks only the groups that it is in.
     *
     * @return the new group, or nothing for a negative colour
     */
    public Optional<Group> split(int colour, int key) {
        return call(() ->
                Optional.ofNullable(local.groups.split(group, colour, key)).map(Group::new));
    }

    /**
     * Breaks this group and those that were split from it, and forms one of the ranks that call this too, in their order. It waits until each
     * other rank has called it, has closed the group or has failed. All of them get the same group, which is broken at once if one
     * has failed meanwhile. An interrupt {@linkplain #abort() aborts} this rank.
     *
     * <p>The operation that failed may have succeeded at some ranks, so the survivors must agree on where to go on. If this is
     * the group that was joined, close it last, because that closes the new one too.
     *
     * @throws GroupException if the others have given this rank up
     */
    public Group shrink() {
        return call(() -> new Group(local.groups.shrink(group)));
    }

    /** Returns this rank's {@code messagesSent}, {@code bytesSent} and {@code endpoints}, over all its groups. Shared memory is not counted. */
    public Map<String, Long> statistics() {
        return call(local.peers::statistics);
    }

    private <T> T call(Supplier<T> body) {
        local.enter();
        try {
            return body.get();
        } finally {
            local.exit();
        }
    }

    /**
     * Closes the group here. A rank that still needs this one in it gets an error, and unfinished operations fail. Closing the
     * group that was joined also closes all that came of it, and waits until every other rank has closed it or failed. An
     * interrupt {@linkplain #abort() aborts} this rank. Closing twice is harmless.
     *
     * <p>A rank that leaves with an exception should abort first, so that the others do not wait for it nor it for them.
     */
    @Override
    public void close() {
        call(() -> {
            if (group.context == 0) {
                local.leave();
            } else {
                local.groups.close(group);
            }
            return this;
        });
    }

    /** Closes all of this rank's groups at once. To the other ranks it has failed. */
    public void abort() {
        call(() -> {
            local.abort();
            return this;
        });
    }
}
