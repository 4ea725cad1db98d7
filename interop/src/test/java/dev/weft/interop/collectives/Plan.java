package dev.weft.interop.collectives;

import dev.weft.collectives.DataType;
import dev.weft.collectives.Reduction;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded calls of every operation, with each integer type and built-in reduction, short and long. */
final class Plan {
    private static final List<DataType> TYPES =
            List.of(DataType.BYTE, DataType.SHORT, DataType.CHAR, DataType.INT, DataType.LONG);
    private static final List<Reduction> REDUCTIONS = List.of(
            Reduction.SUM, Reduction.PRODUCT, Reduction.MIN, Reduction.MAX, Reduction.AND, Reduction.OR, Reduction.XOR);

    /** These are the bytes of a whole buffer. The long ones are past the lengths at which Weft changes its algorithms. */
    private static final int SHORT = 40;

    private static final int LONG_REDUCTION = 80_000;
    private static final int LONG_COPY = 300_000;

    final byte[] data = new byte[8 * LONG_COPY];
    final int ranks;

    private final List<Call> calls = new ArrayList<>();
    private final SplittableRandom random;

    Plan(int ranks) {
        this.ranks = ranks;
        random = new SplittableRandom(ranks);
        random.nextBytes(data);
        for (Operation operation : Operation.values()) {
            for (DataType type : TYPES) {
                for (Reduction reduction : operation.reduces() ? REDUCTIONS : List.of(Reduction.SUM)) {
                    add(operation, type, reduction, SHORT);
                    add(operation, type, reduction, operation.reduces() ? LONG_REDUCTION : LONG_COPY);
                }
            }
        }
    }

    List<Call> callsOf(int rank) {
        return calls.stream().filter(call -> call.rank() == rank).toList();
    }

    private void add(Operation operation, DataType type, Reduction reduction, int length) {
        int usual = length / type.byteSize() / (operation.hasBlocks() ? ranks : 1) + random.nextInt(1, 8);
        // Only in an all-to-all does the length of a block depend on both of its ranks.
        boolean isPairwise = operation == Operation.ALL_TO_ALL_BY_RANK;
        List<Integer> common = counts(operation, usual);
        List<List<Integer>> sent = IntStream.range(0, ranks)
                .mapToObj(_ -> isPairwise ? counts(operation, usual) : common)
                .toList();
        int root = random.nextInt(ranks);
        for (int rank = 0; rank < ranks; rank++) {
            int receiver = rank;
            List<Integer> received =
                    isPairwise ? sent.stream().map(each -> each.get(receiver)).toList() : common;
            // C needs its values aligned.
            int offset = random.nextInt(data.length / 2) & -Long.BYTES;
            calls.add(new Call(operation, type, reduction, root, rank, offset, sent.get(rank), received));
        }
    }

    /** Of the blocks that have lengths of their own, one in five is empty. */
    private List<Integer> counts(Operation operation, int usual) {
        return IntStream.range(0, ranks)
                .mapToObj(_ ->
                        !operation.isByRank() ? usual : random.nextInt(5) == 0 ? 0 : random.nextInt(usual, 2 * usual))
                .toList();
    }
}
