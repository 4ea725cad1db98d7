package dev.weft.collectives;

/**
 * The lengths at which the algorithms change. Every rank has the same, or their messages would not match.
 *
 * @param longVector from which a reduction by messages is pipelined, or a gather or scatter goes straight to each rank
 * @param longBroadcast from which a broadcast is a scatter and an allgather
 * @param longBlock from which an all-to-all sends each block straight to its rank
 * @param longShared from which, for all ranks' vectors together, each rank reduces only a part in shared memory
 * @param piece the most of a rank's block in one window of a pipeline
 * @param slot the least bytes of a slot in shared memory
 */
record Tuning(long longVector, long longBroadcast, long longBlock, long longShared, long piece, int slot) {
    static final Tuning DEFAULT = new Tuning(32 << 10, 256 << 10, 256, 4 << 10, 240 << 10, 128 << 10);

    private static final long LONGEST_WINDOW = 8 << 20;

    /** Returns a whole number of elements. */
    long pieceLength(int teamSize, int elementSize) {
        return Math.max(1, Math.min(piece, LONGEST_WINDOW / teamSize) / elementSize) * elementSize;
    }
}
