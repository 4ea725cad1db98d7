package dev.weft.internal.session.striping;

import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.util.QueueNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives the frames of all stripes one sequence of positions: that of the first stripe's lane, with each piece that took
 * another inserted where it was sent. A position is released, or confirmed, once everything before it is.
 */
final class Positions {
    /** A DATA frame that has taken a further stripe, and is not known to be confirmed. */
    private static final class Piece extends QueueNode {
        @Nullable
        Lane lane;

        /** Its end, as a position of its own lane. */
        long end;

        /** The first lane's position when it was sent. */
        long firstPosition;

        /** The length of all the pieces before it. */
        long insertedBefore;

        Lane lane() {
            return Objects.requireNonNull(lane);
        }
    }

    private final Lane first;
    private final IntrusiveQueue<Piece> pieces = new IntrusiveQueue<>();
    private final ObjectPool<Piece> spares = new ObjectPool<>(Piece::new);
    private @Nullable Piece firstUnreleased;
    private long inserted;

    Positions(Lane first) {
        this.first = first;
    }

    /** Inserts what a further lane has been given since it was at a position. */
    void insert(Lane lane, long start) {
        Piece piece = spares.take();
        piece.lane = lane;
        piece.end = lane.position();
        piece.firstPosition = first.position();
        piece.insertedBefore = inserted;
        inserted += piece.end - start;
        pieces.add(piece);
        if (firstUnreleased == null) {
            firstUnreleased = piece;
        }
    }

    long position() {
        return first.position() + inserted;
    }

    long released() {
        long released = first.released();
        Piece piece = firstUnreleased;
        while (piece != null && released >= piece.firstPosition && piece.lane().released() >= piece.end) {
            piece = pieces.after(piece);
        }
        firstUnreleased = piece;
        return before(piece, released);
    }

    long confirmed() {
        dropConfirmed();
        return before(pieces.first(), first.confirmed());
    }

    void dropConfirmed() {
        for (Piece piece = pieces.first();
                piece != null
                        && first.confirmed() >= piece.firstPosition
                        && piece.lane().confirmed() >= piece.end;
                piece = pieces.first()) {
            if (piece == firstUnreleased) {
                firstUnreleased = pieces.after(piece);
            }
            piece.unlink();
            piece.lane = null;
            spares.give(piece);
        }
    }

    /** Translates a position of the first lane, but goes no further than the start of a piece. */
    private long before(@Nullable Piece piece, long firstPosition) {
        return piece == null
                ? firstPosition + inserted
                : Math.min(firstPosition, piece.firstPosition) + piece.insertedBefore;
    }
}
