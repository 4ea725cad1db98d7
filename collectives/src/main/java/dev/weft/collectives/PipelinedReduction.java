package dev.weft.collectives;

import java.lang.foreign.MemorySegment;

/**
 * Reduces a long vector by a reduce-scatter, which an allgather or a gather may follow. The reduce-scatter is Bruck's allgather
 * in reverse: for any number of ranks it has log N rounds, in which a rank sends each block but its own once.
 *
 * <p>The vector is cut into windows, which bounds the temporary memory. Two are under way at once, so that one is combined
 * while the other travels.
 */
final class PipelinedReduction {
    /** What follows the reduce-scatter. */
    enum Then {
        NOTHING,
        GATHER,
        ALLGATHER
    }

    private final class Window {
        final Blocks blocks = new Blocks();
        MemorySegment incoming = MemorySegment.NULL;

        /** The partial results, at {@link #places}. */
        MemorySegment partial = MemorySegment.NULL;

        long[] places = {};
        long offset;

        // The steps of the round that is under way.
        int from;
        int to;

        void start(int round) {
            from = schedule.mark();
            if (round >= halvings) {
                Exchanges.startAllgatherRound(schedule, team, blocks, output, 1 << (round - halvings));
                to = schedule.mark();
                return;
            }
            int distance = distance(round);
            int count = Math.min(distance, team.size - distance);
            blocks.receive(schedule, team.peerAt(-distance), incoming, blocks.packed, team.self, count);
            blocks.send(
                    schedule,
                    team.peerAt(distance),
                    round == 0 ? input : partial,
                    round == 0 ? blocks.starts : places,
                    team.indexAt(distance),
                    count);
            to = schedule.mark();
            if (round == 0 && !(inPlace && worksInOutput)) {
                // These have no counterpart in the first round.
                blocks.forEachRun(
                        team.indexAt(count),
                        distance - count,
                        (block, bytes) -> schedule.copy(input, blocks.starts[block], partial, places[block], bytes));
            }
        }

        void finish(int round) {
            schedule.await(from, to);
            if (round >= halvings) {
                return;
            }
            MemorySegment own = round == 0 ? input : partial;
            long[] ownPlaces = round == 0 ? blocks.starts : places;
            boolean isResult = then == Then.NOTHING && round == halvings - 1;
            int distance = distance(round);
            blocks.forEachRun(
                    team.self,
                    Math.min(distance, team.size - distance),
                    (block, bytes) -> schedule.reduce(
                            own,
                            ownPlaces[block],
                            incoming,
                            blocks.packed[block],
                            isResult ? output : partial,
                            isResult ? offset : places[block],
                            bytes));
        }
    }

    private final Schedule schedule;
    private final Team team;
    private final MemorySegment input;
    private final MemorySegment output;
    private final boolean inPlace;
    private final Then then;
    private final int root;
    private final int halvings;
    private final boolean worksInOutput;

    /** Without anything to follow, the output is this rank's block alone. A gather's is only at its root. */
    PipelinedReduction(
            Schedule schedule,
            Team team,
            MemorySegment input,
            MemorySegment output,
            boolean inPlace,
            Then then,
            int root) {
        this.schedule = schedule;
        this.team = team;
        this.input = input;
        this.output = output;
        this.inPlace = inPlace;
        this.then = then;
        this.root = root;
        worksInOutput = then == Then.ALLGATHER || (then == Then.GATHER && team.self == root);
        halvings = Integer.SIZE - Integer.numberOfLeadingZeros(team.size - 1);
    }

    private int distance(int round) {
        return 1 << (halvings - 1 - round);
    }

    /**
     * Adds the steps.
     *
     * @param blocks the ranks' parts of the vector, which are kept to only if nothing follows
     * @param piece the most bytes of a rank's block in one window: a whole number of elements
     */
    void plan(Blocks blocks, long piece, int elementSize) {
        long windowLength = piece * team.size;
        long windowCount =
                then == Then.NOTHING ? Math.ceilDiv(blocks.longest, piece) : Math.ceilDiv(blocks.total, windowLength);

        Window[] windows = new Window[(int) Math.min(2, windowCount)];
        for (int index = 0; index < windows.length; index++) {
            windows[index] = new Window();
            windows[index].incoming = schedule.scratch.take(Math.min(windowLength, blocks.total));
            windows[index].partial =
                    worksInOutput ? output : schedule.scratch.take(Math.min(windowLength, blocks.total));
        }
        int rounds = then == Then.ALLGATHER ? 2 * halvings : halvings;
        for (long first = 0; first < windowCount; first += windows.length) {
            int count = (int) Math.min(windows.length, windowCount - first);
            for (int index = 0; index < count; index++) {
                Window window = windows[index];
                window.offset = (first + index) * piece;
                if (then == Then.NOTHING) {
                    window.blocks.pieceOf(blocks, window.offset, piece);
                } else {
                    long start = (first + index) * windowLength;
                    window.blocks.divide(team.size, start, Math.min(windowLength, blocks.total - start), elementSize);
                }
                window.places = worksInOutput ? window.blocks.starts : window.blocks.packed;
                window.start(0);
            }
            for (int round = 1; round <= rounds; round++) {
                for (int index = 0; index < count; index++) {
                    windows[index].finish(round - 1);
                    if (round < rounds) {
                        windows[index].start(round);
                    }
                }
            }
            for (int index = 0; index < count && then == Then.GATHER; index++) {
                Window window = windows[index];
                Trees.gather(schedule, team, window.blocks, window.partial, window.places, root);
            }
        }
    }
}
