package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/** The exchanges through shared memory that only move bytes. Each round moves the next piece of every block. */
final class SharedCopy extends SharedExchange {
    private enum Pattern {
        BARRIER,
        BROADCAST,
        ALLGATHER,
        ALL_TO_ALL
    }

    private final Blocks blocks = new Blocks();
    private Pattern pattern = Pattern.BARRIER;
    private boolean inPlace;
    private int root;

    /** The bytes of the vector, or of an all-to-all's block. */
    private long length;

    private long piece;

    /** The most bytes that a slot holds in any round. */
    private long used;

    SharedCopy barrier(HostMemory memory) {
        pattern = Pattern.BARRIER;
        begin(memory, 1, true, EVERY_RANK);
        return this;
    }

    SharedCopy broadcast(HostMemory memory, MemorySegment buffer, long bytes, int rootIndex) {
        pattern = Pattern.BROADCAST;
        input = buffer;
        root = rootIndex;
        length = bytes;
        // The readers can start only on a whole piece, so a shorter vector has shorter ones.
        piece = Math.min(memory.slotLength, Math.max(2048, Long.highestOneBit(bytes / 8)));
        used = bytes;
        boolean isRoot = memory.team.self == root;
        begin(memory, roundsFor(bytes), isRoot, isRoot ? NO_RANK : root);
        return this;
    }

    SharedCopy allgather(HostMemory memory, Call call) {
        use(Pattern.ALLGATHER, call);
        piece = memory.slotLength;
        used = blocks.of(memory.team.size, call.lengths, call.total).longest;
        begin(memory, roundsFor(used), true, EVERY_RANK);
        return this;
    }

    SharedCopy allToAll(HostMemory memory, Call call) {
        use(Pattern.ALL_TO_ALL, call);
        int size = memory.team.size;
        length = call.total / size;
        piece = Math.min(length, memory.slotLength / (size - 1) & -64);
        used = piece * (size - 1);
        begin(memory, roundsFor(length), true, EVERY_RANK);
        return this;
    }

    private void use(Pattern chosen, Call call) {
        pattern = chosen;
        input = call.send;
        output = call.receive;
        inPlace = call.inPlace;
    }

    private long roundsFor(long bytes) {
        return bytes <= piece ? 1 : Math.ceilDiv(bytes, piece);
    }

    @Override
    void write(HostMemory host, long round) {
        Team team = host.team;
        long offset = round * piece;
        long slot = host.data(team.self, used);
        switch (pattern) {
            case BARRIER -> {}
            case BROADCAST -> MemorySegment.copy(input, offset, host.bytes, slot, Math.min(piece, length - offset));
            case ALLGATHER -> {
                if (offset < input.byteSize()) {
                    MemorySegment.copy(input, offset, host.bytes, slot, Math.min(piece, input.byteSize() - offset));
                }
            }
            case ALL_TO_ALL -> {
                long bytes = Math.min(piece, length - offset);
                for (int distance = 1; distance < team.size; distance++) {
                    MemorySegment.copy(
                            input,
                            team.indexAt(distance) * length + offset,
                            host.bytes,
                            slot + (distance - 1) * piece,
                            bytes);
                }
            }
        }
    }

    @Override
    void read(HostMemory host, long round) {
        Team team = host.team;
        long offset = round * piece;
        switch (pattern) {
            case BARRIER -> {}
            case BROADCAST ->
                MemorySegment.copy(host.bytes, host.data(root, used), input, offset, Math.min(piece, length - offset));
            case ALLGATHER -> {
                for (int distance = inPlace ? 1 : 0; distance < team.size; distance++) {
                    int index = team.indexAt(distance);
                    long bytes = blocks.pieceLength(index, offset, piece);
                    if (bytes > 0) {
                        MemorySegment.copy(
                                distance == 0 ? input : host.bytes,
                                distance == 0 ? offset : host.data(index, used),
                                output,
                                blocks.starts[index] + offset,
                                bytes);
                    }
                }
            }
            case ALL_TO_ALL -> {
                long bytes = Math.min(piece, length - offset);
                for (int distance = 1; distance < team.size; distance++) {
                    int index = team.indexAt(-distance);
                    MemorySegment.copy(
                            host.bytes,
                            host.data(index, used) + (distance - 1) * piece,
                            output,
                            index * length + offset,
                            bytes);
                }
                if (!inPlace) {
                    long own = team.self * length + offset;
                    MemorySegment.copy(input, own, output, own, bytes);
                }
            }
        }
    }
}
