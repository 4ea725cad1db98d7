package dev.weft.interop.collectives;

/** A collective operation. Those that end in {@code _BY_RANK} have a length for each rank. */
enum Operation {
    BARRIER(Extent.NOTHING, Extent.NOTHING),
    BROADCAST(Extent.OWN_BLOCK, Extent.OWN_BLOCK),
    REDUCE(Extent.OWN_BLOCK, Extent.OWN_BLOCK),
    ALLREDUCE(Extent.OWN_BLOCK, Extent.OWN_BLOCK),
    REDUCE_SCATTER(Extent.ALL_BLOCKS, Extent.OWN_BLOCK),
    REDUCE_SCATTER_BY_RANK(Extent.ALL_BLOCKS, Extent.OWN_BLOCK),
    GATHER(Extent.OWN_BLOCK, Extent.ALL_BLOCKS),
    GATHER_BY_RANK(Extent.OWN_BLOCK, Extent.ALL_BLOCKS),
    SCATTER(Extent.ALL_BLOCKS, Extent.OWN_BLOCK),
    SCATTER_BY_RANK(Extent.ALL_BLOCKS, Extent.OWN_BLOCK),
    ALLGATHER(Extent.OWN_BLOCK, Extent.ALL_BLOCKS),
    ALLGATHER_BY_RANK(Extent.OWN_BLOCK, Extent.ALL_BLOCKS),
    ALL_TO_ALL(Extent.ALL_BLOCKS, Extent.ALL_BLOCKS),
    ALL_TO_ALL_BY_RANK(Extent.ALL_BLOCKS, Extent.ALL_BLOCKS);

    /** What a buffer holds. */
    enum Extent {
        NOTHING,
        OWN_BLOCK,
        ALL_BLOCKS
    }

    final Extent input;
    final Extent result;

    Operation(Extent input, Extent result) {
        this.input = input;
        this.result = result;
    }

    boolean reduces() {
        return name().contains("REDUCE");
    }

    boolean isByRank() {
        return name().endsWith("_BY_RANK");
    }

    boolean hasBlocks() {
        return input == Extent.ALL_BLOCKS || result == Extent.ALL_BLOCKS;
    }

    boolean hasResultOnlyAtRoot() {
        return this == REDUCE || this == GATHER || this == GATHER_BY_RANK;
    }
}
