package dev.weft.collectives;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments of one collective call. It is reused, so that a blocking call allocates nothing. */
final class Call {
    /** The order is part of the ranks' protocol. */
    enum Kind {
        BARRIER("barrier"),
        BROADCAST("broadcast"),
        REDUCE("reduce"),
        ALLREDUCE("allreduce"),
        REDUCE_SCATTER("reduceScatter"),
        GATHER("gather"),
        SCATTER("scatter"),
        ALLGATHER("allgather"),
        ALL_TO_ALL("allToAll");

        final String method;

        Kind(String method) {
            this.method = method;
        }

        boolean hasRoot() {
            return this == BROADCAST || this == REDUCE || this == GATHER || this == SCATTER;
        }

        boolean reduces() {
            return this == REDUCE || this == ALLREDUCE || this == REDUCE_SCATTER;
        }
    }

    Kind kind = Kind.BARRIER;
    MemorySegment send = MemorySegment.NULL;
    MemorySegment receive = MemorySegment.NULL;
    DataType type = DataType.BYTE;
    Reduction reduction = Reduction.SUM;
    int root;

    /** Each rank's block, or null if they are alike. In an all-to-all, those that are sent. */
    long @Nullable [] lengths;

    /** The blocks that an all-to-all with {@link #lengths} receives. */
    long @Nullable [] receiveLengths;

    /** The bytes that every rank must agree on: the whole vector's, or all blocks' together. */
    long total;

    /** Whether the shorter buffer is this rank's part of the longer one, or both are the same. */
    boolean inPlace;

    void set(
            Kind newKind,
            MemorySegment sent,
            MemorySegment received,
            long @Nullable [] blocks,
            long @Nullable [] receivedBlocks,
            DataType newType,
            Reduction newReduction,
            int newRoot) {
        kind = newKind;
        send = Objects.requireNonNull(sent, "send");
        receive = Objects.requireNonNull(received, "receive");
        lengths = blocks;
        receiveLengths = receivedBlocks;
        type = newType;
        reduction = newReduction;
        root = newRoot;
    }

    /** Keeps no buffer of the user's alive. */
    void clear() {
        send = MemorySegment.NULL;
        receive = MemorySegment.NULL;
        lengths = null;
        receiveLengths = null;
    }

    Kernel kernel() {
        return reduction.kernel(type);
    }

    int elementSize() {
        return type.byteSize() * reduction.width;
    }

    /** Checks the arguments, and sets {@link #total} and {@link #inPlace}. A buffer that this rank does not use is dropped. */
    void check(int rank, int size) {
        Objects.checkIndex(root, size);
        inPlace = false;
        switch (kind) {
            case BARRIER -> total = 0;
            case BROADCAST -> {
                total = send.byteSize();
                receive = rank == root ? MemorySegment.NULL : send;
            }
            case REDUCE, ALLREDUCE -> {
                total = send.byteSize();
                if (kind == Kind.REDUCE && rank != root) {
                    receive = MemorySegment.NULL;
                } else {
                    requireLength("receive", receive, total);
                    checkOverlap(send, receive, 0);
                }
            }
            case REDUCE_SCATTER -> checkBlocks("send", send, "receive", receive, rank, size, true);
            case SCATTER -> {
                send = rank == root ? send : MemorySegment.NULL;
                checkBlocks("send", send, "receive", receive, rank, size, rank == root);
            }
            case GATHER -> {
                receive = rank == root ? receive : MemorySegment.NULL;
                checkBlocks("receive", receive, "send", send, rank, size, rank == root);
            }
            case ALLGATHER -> checkBlocks("receive", receive, "send", send, rank, size, true);
            case ALL_TO_ALL -> checkAllToAll(rank, size);
        }
        if (receive.isReadOnly()) {
            throw new IllegalArgumentException("the buffer that " + kind.method + " fills is read-only");
        }
        requireUsable(send);
        requireUsable(receive);
        if (kind.reduces()) {
            checkElements();
        }
    }

    static void requireUsable(MemorySegment buffer) {
        if (!buffer.scope().isAlive()) {
            throw new IllegalStateException("the buffer's arena is closed");
        }
        if (!buffer.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the buffer's arena is confined to another thread");
        }
    }

    private void checkElements() {
        Objects.requireNonNull(kernel());
        if (kind != Kind.REDUCE_SCATTER) {
            requireElements(total);
        } else if (lengths == null) {
            requireElements(receive.byteSize());
        } else {
            for (long length : lengths) {
                requireElements(length);
            }
        }
    }

    private void requireElements(long length) {
        if (length % elementSize() != 0) {
            throw new IllegalArgumentException(
                    length + " bytes are not a whole number of elements of " + elementSize() + " bytes");
        }
    }

    private void checkBlocks(
            String wholeName,
            MemorySegment whole,
            String ownName,
            MemorySegment own,
            int rank,
            int size,
            boolean hasWhole) {
        long start;
        if (lengths == null) {
            total = Math.multiplyExact(own.byteSize(), size);
            start = own.byteSize() * rank;
        } else {
            total = sum(lengths, size, size);
            start = sum(lengths, size, rank);
            requireLength(ownName, own, lengths[rank]);
        }
        if (hasWhole) {
            requireLength(wholeName, whole, total);
            checkOverlap(whole, own, start);
        }
    }

    private void checkAllToAll(int rank, int size) {
        if (lengths == null || receiveLengths == null) {
            total = send.byteSize();
            if (total % size != 0) {
                throw new IllegalArgumentException(total + " bytes do not make " + size + " equal blocks");
            }
            requireLength("receive", receive, total);
        } else {
            total = 0;
            requireLength("send", send, sum(lengths, size, size));
            requireLength("receive", receive, sum(receiveLengths, size, size));
            if (lengths[rank] != receiveLengths[rank]) {
                throw new IllegalArgumentException(
                        "this rank sends itself " + lengths[rank] + " bytes, but expects " + receiveLengths[rank]);
            }
        }
        checkOverlap(send, receive, 0);
    }

    private static long sum(long[] lengths, int size, int count) {
        if (lengths.length != size) {
            throw new IllegalArgumentException("there are " + lengths.length + " lengths for " + size + " ranks");
        }
        long sum = 0;
        for (int rank = 0; rank < count; rank++) {
            if (lengths[rank] < 0) {
                throw new IllegalArgumentException("the length of rank " + rank + " is " + lengths[rank]);
            }
            sum = Math.addExact(sum, lengths[rank]);
        }
        return sum;
    }

    private void requireLength(String name, MemorySegment buffer, long length) {
        if (buffer.byteSize() != length) {
            throw new IllegalArgumentException("the " + name + " buffer of " + kind.method + " has " + buffer.byteSize()
                    + " bytes, not " + length);
        }
    }

    private void checkOverlap(MemorySegment whole, MemorySegment part, long start) {
        // Addresses of heap segments are offsets, so only those that seem to meet need the exact test.
        long distance = part.address() - whole.address();
        if (distance == start && (whole.equals(part) || (whole.isNative() && part.isNative()))) {
            inPlace = true;
        } else if (distance < whole.byteSize()
                && -distance < part.byteSize()
                && part.byteSize() > 0
                && whole.asOverlappingSlice(part).isPresent()) {
            if (distance != start) {
                throw new IllegalArgumentException("the buffers of " + kind.method + " overlap, but are not in place");
            }
            inPlace = true;
        }
    }

    /** Returns what the ranks must agree on. */
    Signature signature(Signature into) {
        long code = kind.ordinal() | (long) root << 32;
        if (kind.reduces()) {
            code |= type.ordinal() << 4 | reduction.id << 8 | reduction.width << 12;
        }
        long blocks = lengths == null ? 0 : 1;
        if (lengths != null && kind != Kind.ALL_TO_ALL) {
            for (long length : lengths) {
                blocks = Signature.mix(blocks, length);
            }
        }
        into.code = code;
        into.total = total;
        into.blocks = blocks;
        return into;
    }
}
