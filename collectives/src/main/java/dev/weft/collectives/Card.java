package dev.weft.collectives;

import dev.weft.WorkerAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a rank tells all others in order to join. A later version may append fields.
 *
 * <pre>
 * version (4)   rank (4)   size (4)   host (8)   the worker's address (4 + n)
 * </pre>
 *
 * @param host a number that is the same for ranks that may be able to share memory
 */
record Card(int rank, int size, long host, WorkerAddress address) {
    private static final int VERSION = 1;

    byte[] toBytes() {
        return new Notice()
                .putInt(VERSION)
                .putInt(rank)
                .putInt(size)
                .putLong(host)
                .putBytes(address.toBytes())
                .toBytes();
    }

    static Card parse(byte[] bytes) {
        try {
            ByteBuffer input = ByteBuffer.wrap(bytes).position(Integer.BYTES);
            return new Card(input.getInt(), input.getInt(), input.getLong(), WorkerAddress.of(Notice.getBytes(input)));
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException damaged) {
            throw GroupException.ofJoin(
                    "a rank's " + bytes.length + " bytes are not what it was given to pass on", damaged);
        }
    }

    /** Returns why these cards cannot all belong to one group of this size, or null. */
    static @Nullable String findConflict(List<Card> cards, int size) {
        boolean[] seen = new boolean[size];
        for (Card card : cards) {
            if (card.size != size || card.rank < 0 || card.rank >= size) {
                return "rank " + card.rank + " expects " + card.size + " ranks, and another " + size;
            }
            if (seen[card.rank]) {
                return "two processes have rank " + card.rank;
            }
            seen[card.rank] = true;
        }
        return null;
    }

    /** Takes cards without a conflict. */
    static String describeMissing(List<Card> cards, int size) {
        boolean[] seen = new boolean[size];
        cards.forEach(card -> seen[card.rank] = true);
        return Failure.ranks(
                        IntStream.range(0, size).filter(rank -> !seen[rank]).toArray(), "is", "are") + " missing";
    }

    /** Returns them in rank order, or throws unless there is exactly one of each rank. */
    static List<Card> order(List<Card> cards, int size) {
        String problem = findConflict(cards, size);
        if (problem != null || cards.size() < size) {
            throw GroupException.ofJoin(problem != null ? problem : describeMissing(cards, size), null);
        }
        List<Card> ordered = new ArrayList<>(cards);
        ordered.sort(Comparator.comparingInt(Card::rank));
        return ordered;
    }
}
