package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/**
 * Reduces straight from the ranks' slots in shared memory, always in rank order.
 *
 * <p>For a short vector each rank fills its slot with all of it, and whoever wants the result combines them. A long one is
 * divided among the ranks. A slot then has a cell for each rank: the others' cells hold the next piece of their blocks, and its
 * owner's holds the piece that it has reduced in the round before.
 */
final class SharedReduction extends SharedExchange {
    private final Call call;
    private final Reducer reducer;
    private final Tuning tuning;
    private final Scratch scratch;
    private final Blocks blocks = new Blocks();

    private boolean divided;
    private long piece;

    /** The index of the rank that wants the whole result, {@link #EVERY_RANK} or {@link #NO_RANK}. */
    private int receiver;

    SharedReduction(Call call, Reducer reducer, Tuning tuning, Scratch scratch) {
        this.call = call;
        this.reducer = reducer;
        this.tuning = tuning;
        this.scratch = scratch;
    }

    SharedReduction allreduce(HostMemory memory) {
        return reduce(memory, call.receive, EVERY_RANK);
    }

    SharedReduction reduce(HostMemory memory, MemorySegment result, int root) {
        Team team = memory.team;
        input = call.send;
        output = result;
        receiver = root;
        // One rank that feeds one other keeps both busy without dividing the vector.
        divided = call.total * team.size >= tuning.longShared() && !(team.size == 2 && root != EVERY_RANK);
        if (divided) {
            blocks.divide(team.size, 0, call.total, call.elementSize());
            piece = wholeElements(memory.slotLength / team.size);
            if (!receives(team)) {
                output = scratch.take(piece);
            }
            begin(memory, Math.ceilDiv(blocks.longest, piece) + 1, true, EVERY_RANK);
        } else {
            piece = call.total <= memory.slotLength ? call.total : wholeElements(memory.slotLength);
            begin(
                    memory,
                    piece == call.total ? 1 : Math.ceilDiv(call.total, piece),
                    root != team.self,
                    receives(team) ? EVERY_RANK : NO_RANK);
        }
        return this;
    }

    SharedReduction reduceScatter(HostMemory memory) {
        input = call.send;
        output = call.receive;
        receiver = NO_RANK;
        divided = true;
        blocks.of(memory.team.size, call.lengths, call.total);
        piece = Math.min(blocks.longest, wholeElements(memory.slotLength / memory.team.size));
        begin(memory, Math.ceilDiv(blocks.longest, piece), true, EVERY_RANK);
        return this;
    }

    private long wholeElements(long most) {
        long lines = most & -64;
        return lines - lines % call.elementSize();
    }

    private boolean receives(Team team) {
        return receiver == EVERY_RANK || receiver == team.self;
    }

    @Override
    void write(HostMemory host, long round) {
        Team team = host.team;
        long offset = round * piece;
        if (!divided) {
            MemorySegment.copy(
                    input, offset, host.bytes, host.data(team.self, piece), Math.min(piece, call.total - offset));
            return;
        }
        for (int distance = 1; distance < team.size; distance++) {
            int index = team.indexAt(distance);
            long bytes = blocks.pieceLength(index, offset, piece);
            if (bytes > 0) {
                MemorySegment.copy(
                        input, blocks.starts[index] + offset, host.bytes, cell(host, team.self, index), bytes);
            }
        }
        long reduced = round == 0 || receiver == NO_RANK || receiver == team.self
                ? 0
                : blocks.pieceLength(team.self, offset - piece, piece);
        if (reduced > 0) {
            MemorySegment.copy(
                    output, placeOfOwn(team, offset - piece), host.bytes, cell(host, team.self, team.self), reduced);
        }
    }

    @Override
    void read(HostMemory host, long round) {
        Team team = host.team;
        long offset = round * piece;
        if (!divided) {
            combine(host, offset, offset, Math.min(piece, call.total - offset));
            return;
        }
        combine(
                host,
                blocks.starts[team.self] + offset,
                placeOfOwn(team, offset),
                blocks.pieceLength(team.self, offset, piece));
        for (int distance = 1; distance < team.size && round > 0 && receives(team); distance++) {
            int index = team.indexAt(distance);
            long bytes = blocks.pieceLength(index, offset - piece, piece);
            if (bytes > 0) {
                MemorySegment.copy(
                        host.bytes, cell(host, index, index), output, blocks.starts[index] + offset - piece, bytes);
            }
        }
    }

    /** Returns where in the output a piece of this rank's block goes. A rank that wants no result keeps only the latest. */
    private long placeOfOwn(Team team, long offset) {
        if (receiver == NO_RANK) {
            return offset;
        }
        return receives(team) ? blocks.starts[team.self] + offset : 0;
    }

    private long cell(HostMemory host, int slotIndex, int cellIndex) {
        return host.data(slotIndex, piece * host.team.size) + cellIndex * piece;
    }

    private void combine(HostMemory host, long inputOffset, long outputOffset, long bytes) {
        Team team = host.team;
        Kernel kernel = call.kernel();
        int tile = Reducer.tileLength(call);
        for (long done = 0; done < bytes; done += tile) {
            int length = (int) Math.min(tile, bytes - done);
            for (int index = 0; index < team.size; index++) {
                boolean isOwn = index == team.self;
                long offset = isOwn ? inputOffset : divided ? cell(host, index, team.self) : host.data(index, piece);
                if (index == 0) {
                    reducer.load(kernel, isOwn ? input : host.bytes, offset + done, length);
                } else {
                    reducer.combine(kernel, isOwn ? input : host.bytes, offset + done, length);
                }
            }
            if (!divided && receiver == EVERY_RANK) {
                reducer.unifyNans(call, length);
            }
            reducer.store(kernel, output, outputOffset + done, length);
        }
    }
}
