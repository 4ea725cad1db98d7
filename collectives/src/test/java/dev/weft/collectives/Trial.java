package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.collectives.Call.Kind;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** One rank's part in a random operation. All ranks draw the same from the seed, and so each knows what it must get. */
final class Trial {
    private final Group group;
    private final Kind kind;
    private final long seed;
    private final int size;
    private final int rank;
    private final int root;
    private final DataType type;
    private final Reduction reduction;
    private final boolean byRank;
    private final boolean inPlace;

    /** The length of the block from each rank to each. Only an all-to-all has different rows. */
    private final long[][] lengths;

    private final byte[] expected;
    private final MemorySegment send;
    private final MemorySegment receive;

    Trial(Group group, Kind kind, long seed, int mostBytes) {
        this(group, kind, seed, mostBytes, true);
    }

    Trial(Group group, Kind kind, long seed, int mostBytes, boolean mayBeByRank) {
        this.group = group;
        this.kind = kind;
        this.seed = seed;
        size = group.size();
        rank = group.rank();
        Random random = new Random(seed);
        root = random.nextInt(size);
        boolean custom = kind.reduces() && random.nextInt(5) == 0;
        type = custom
                ? DataType.INT
                : kind.reduces() ? DataType.values()[random.nextInt(DataType.values().length)] : DataType.BYTE;
        reduction = custom ? Model.COMPOSE : Model.BUILT_IN.get(random.nextInt(Model.isFloating(type) ? 4 : 7));
        boolean hasBlocks = kind.compareTo(Kind.REDUCE_SCATTER) >= 0;
        byRank = hasBlocks && random.nextBoolean() && mayBeByRank;
        inPlace = random.nextBoolean();
        int element = type.byteSize() * reduction.width;
        int most = Math.max(2, mostBytes / (hasBlocks ? size : 1) / element);
        long common = kind == Kind.BARRIER ? 0 : random.nextInt(random.nextInt(4) == 0 ? 4 : most);
        lengths = new long[size][];
        for (int from = 0; from < size; from++) {
            lengths[from] = from > 0 && !(kind == Kind.ALL_TO_ALL && byRank)
                    ? lengths[0]
                    : IntStream.range(0, size)
                            .mapToLong(_ -> element
                                    * (byRank ? Math.max(0, random.nextInt(most + most / 3) - most / 3) : common))
                            .toArray();
        }
        expected = expect();
        byte[] input = input(rank);
        Random own = new Random(seed + rank);
        if (kind == Kind.BROADCAST) {
            send = allocate(own, input.length).copyFrom(MemorySegment.ofArray(input));
            receive = send;
        } else if (inPlace && isSignificant()) {
            MemorySegment whole = allocate(own, Math.max(input.length, expected.length));
            send = whole.asSlice(kind == Kind.GATHER || kind == Kind.ALLGATHER ? start(0, rank) : 0, input.length)
                    .copyFrom(MemorySegment.ofArray(input));
            receive = whole.asSlice(
                    kind == Kind.SCATTER || kind == Kind.REDUCE_SCATTER ? start(0, rank) : 0, expected.length);
        } else {
            send = allocate(own, input.length)
                    .copyFrom(MemorySegment.ofArray(input))
                    .asReadOnly();
            receive = allocate(own, expected.length);
        }
    }

    private boolean isSignificant() {
        return !kind.hasRoot() || rank == root;
    }

    /** It is on the heap or not, and at an odd address. */
    private static MemorySegment allocate(Random random, int length) {
        return (random.nextBoolean()
                        ? MemorySegment.ofArray(new long[length / 8 + 2])
                        : Arena.ofAuto().allocate(length + 1L))
                .asSlice(1, length);
    }

    private int start(int from, int to) {
        return (int) Arrays.stream(lengths[from], 0, to).sum();
    }

    private byte[] input(int of) {
        int length = switch (kind) {
            case BARRIER, BROADCAST, REDUCE, ALLREDUCE, GATHER, ALLGATHER -> (int) lengths[0][of];
            case REDUCE_SCATTER, SCATTER, ALL_TO_ALL -> start(of, size);
        };
        return Model.input(new Random(31 * seed + of), type, reduction, length);
    }

    private byte[] ownBlock(byte[] bytes, int from) {
        return Arrays.copyOfRange(bytes, start(from, rank), start(from, rank + 1));
    }

    private byte[] reduced() {
        return IntStream.range(0, size)
                .mapToObj(this::input)
                .reduce((left, right) -> Model.combine(left, right, type, reduction))
                .orElseThrow();
    }

    private byte[] expect() {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        switch (kind) {
            case BARRIER -> {}
            case BROADCAST -> all.writeBytes(input(root));
            case REDUCE, ALLREDUCE -> all.writeBytes(isSignificant() ? reduced() : new byte[0]);
            case REDUCE_SCATTER -> all.writeBytes(ownBlock(reduced(), 0));
            case SCATTER -> all.writeBytes(ownBlock(input(root), 0));
            case GATHER, ALLGATHER ->
                IntStream.range(0, isSignificant() ? size : 0).forEach(of -> all.writeBytes(input(of)));
            case ALL_TO_ALL -> IntStream.range(0, size).forEach(of -> all.writeBytes(ownBlock(input(of), of)));
        }
        return all.toByteArray();
    }

    private long[] received() {
        return IntStream.range(0, size).mapToLong(from -> lengths[from][rank]).toArray();
    }

    void run() {
        long[] own = lengths[rank];
        if (byRank) {
            switch (kind) {
                case REDUCE_SCATTER -> group.reduceScatter(send, receive, own, type, reduction);
                case GATHER -> group.gather(send, receive, own, root);
                case SCATTER -> group.scatter(send, receive, own, root);
                case ALLGATHER -> group.allgather(send, receive, own);
                default -> group.allToAll(send, own, receive, received());
            }
        } else {
            switch (kind) {
                case BARRIER -> group.barrier();
                case BROADCAST -> group.broadcast(send, root);
                case REDUCE -> group.reduce(send, receive, type, reduction, root);
                case ALLREDUCE -> group.allreduce(send, receive, type, reduction);
                case REDUCE_SCATTER -> group.reduceScatter(send, receive, type, reduction);
                case GATHER -> group.gather(send, receive, root);
                case SCATTER -> group.scatter(send, receive, root);
                case ALLGATHER -> group.allgather(send, receive);
                case ALL_TO_ALL -> group.allToAll(send, receive);
            }
        }
        check();
    }

    GroupRequest start() {
        long[] own = lengths[rank];
        return switch (kind) {
            case BARRIER -> group.startBarrier();
            case BROADCAST -> group.startBroadcast(send, root);
            case REDUCE -> group.startReduce(send, receive, type, reduction, root);
            case ALLREDUCE -> group.startAllreduce(send, receive, type, reduction);
            case REDUCE_SCATTER ->
                byRank
                        ? group.startReduceScatter(send, receive, own, type, reduction)
                        : group.startReduceScatter(send, receive, type, reduction);
            case GATHER ->
                byRank ? group.startGather(send, receive, own, root) : group.startGather(send, receive, root);
            case SCATTER ->
                byRank ? group.startScatter(send, receive, own, root) : group.startScatter(send, receive, root);
            case ALLGATHER -> byRank ? group.startAllgather(send, receive, own) : group.startAllgather(send, receive);
            case ALL_TO_ALL ->
                byRank ? group.startAllToAll(send, own, receive, received()) : group.startAllToAll(send, receive);
        };
    }

    void check() {
        assertThat(Arrays.mismatch(receive.toArray(ValueLayout.JAVA_BYTE), expected))
                .as(
                        "the first wrong byte of %s at rank %d of %d: seed %d, %s of %s, root %d, in place %b, lengths %s",
                        kind, rank, size, seed, reduction, type, root, inPlace, Arrays.toString(lengths[0]))
                .isEqualTo(-1);
    }
}
