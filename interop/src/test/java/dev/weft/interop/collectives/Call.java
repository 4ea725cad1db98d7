package dev.weft.interop.collectives;

import dev.weft.collectives.DataType;
import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One rank's part in an operation.
 *
 * @param dataOffset where its input starts in the random data that all ranks have
 * @param sentCounts the values in each rank's block of the input
 * @param receivedCounts those of the result, which differ only in an all-to-all
 */
record Call(
        Operation operation,
        DataType type,
        Reduction reduction,
        int root,
        int rank,
        int dataOffset,
        List<Integer> sentCounts,
        List<Integer> receivedCounts) {

    /** Returns the line that {@code src/test/c/mpi/collectives.c} reads. */
    String toLine() {
        return Stream.of(
                        List.of(operation, type, reduction, root, dataOffset, resultLength()),
                        sentCounts,
                        receivedCounts)
                .flatMap(List::stream)
                .map(String::valueOf)
                .collect(Collectors.joining(" "));
    }

    /** Returns Weft's result. */
    byte[] perform(Group group, MemorySegment data) {
        byte[] bytes = new byte[resultLength()];
        MemorySegment input = data.asSlice(dataOffset, length(operation.input, sentCounts));
        MemorySegment result = MemorySegment.ofArray(bytes);
        long[] sent = lengths(sentCounts);
        long[] received = lengths(receivedCounts);
        switch (operation) {
            case BARRIER -> group.barrier();
            case BROADCAST -> group.broadcast(result.copyFrom(input), root);
            case REDUCE -> group.reduce(input, result, type, reduction, root);
            case ALLREDUCE -> group.allreduce(input, result, type, reduction);
            case REDUCE_SCATTER -> group.reduceScatter(input, result, type, reduction);
            case REDUCE_SCATTER_BY_RANK -> group.reduceScatter(input, result, sent, type, reduction);
            case GATHER -> group.gather(input, result, root);
            case GATHER_BY_RANK -> group.gather(input, result, received, root);
            case SCATTER -> group.scatter(input, result, root);
            case SCATTER_BY_RANK -> group.scatter(input, result, sent, root);
            case ALLGATHER -> group.allgather(input, result);
            case ALLGATHER_BY_RANK -> group.allgather(input, result, received);
            case ALL_TO_ALL -> group.allToAll(input, result);
            case ALL_TO_ALL_BY_RANK -> group.allToAll(input, sent, result, received);
        }
        return bytes;
    }

    private int resultLength() {
        return operation.hasResultOnlyAtRoot() && rank != root ? 0 : length(operation.result, receivedCounts);
    }

    private int length(Operation.Extent extent, List<Integer> counts) {
        return Math.toIntExact(
                switch (extent) {
                    case NOTHING -> 0;
                    case OWN_BLOCK -> lengths(counts)[rank];
                    case ALL_BLOCKS -> LongStream.of(lengths(counts)).sum();
                });
    }

    private long[] lengths(List<Integer> counts) {
        return counts.stream()
                .mapToLong(count -> (long) count * type.byteSize())
                .toArray();
    }
}
