package dev.weft.uct;

/**
 * The receiver's side of the flow control between Weft peers. A driver cannot stop receiving for one lane alone, so a
 * paused lane must copy what arrives, and credit bounds how much that is. {@link PacketSender} spends the credit.
 */
final class CreditWindow {
    /** The {@linkplain #cost cost} of all frames that may be unconsumed. */
    static final int SIZE = 256 * 1024;

    /** What one {@link Packet#CREDIT} gives back. */
    static final int GRANT = SIZE / 4;

    // The cost of the frames that have arrived and not been granted again, and of those among them that were consumed.
    private int used;
    private int consumed;

    static int cost(int frameLength) {
        return Packet.HEADER_LENGTH + frameLength;
    }

    /** Returns the credit that the peer has left. */
    int remaining() {
        return SIZE - used;
    }

    void onArrived(int frameLength) {
        used += cost(frameLength);
    }

    /** Returns whether the peer is now owed a grant. */
    boolean onConsumed(int frameLength) {
        consumed += cost(frameLength);
        if (consumed < GRANT) {
            return false;
        }
        consumed -= GRANT;
        used -= GRANT;
        return true;
    }
}
