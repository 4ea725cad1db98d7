package dev.weft.internal.transport.verbs;

/**
 * One lane's side of UCX's RC flow control, which uses the top three bits of each message's first byte. A sender has
 * credit for {@link #SIZE} messages. It asks for a grant when half is left and again at a quarter, and a grant restores
 * the full window.
 */
final class FlowControlWindow {
    static final int SIZE = 512;
    static final int ID_MASK = 0x1F;

    /** A message of only this byte is a grant that needs no credit. */
    static final int PURE_GRANT = 0xE0;

    /** Asks for a grant with the next message, if there is one. */
    static final int SOFT_REQUEST = 0x20;

    /** Asks for a grant at once. */
    static final int HARD_REQUEST = 0x40;

    static final int GRANT = 0x80;

    private int credits = SIZE;
    private int requests;

    boolean isOpen() {
        return credits > 0;
    }

    /** Counts a message, and returns the bits that it carries. */
    int onSend() {
        int bits = requests == 0 ? 0 : GRANT;
        requests = 0;
        if (credits == SIZE / 2) {
            bits |= SOFT_REQUEST;
        } else if (credits == SIZE / 4) {
            bits |= HARD_REQUEST;
        }
        credits--;
        return bits;
    }

    /** Takes the grant of a message that has arrived, and returns whether it has opened a closed window. */
    boolean onArrived(int header) {
        if ((header & GRANT) == 0) {
            return false;
        }
        boolean closed = credits == 0;
        credits = SIZE;
        return closed;
    }

    /**
     * Takes the request of a message that has been consumed. It is not taken on arrival, so that the peer of a paused
     * lane runs out of credit.
     */
    void onConsumed(int header) {
        requests |= header & (SOFT_REQUEST | HARD_REQUEST);
    }

    boolean owesPureGrant() {
        return (requests & HARD_REQUEST) != 0;
    }

    void onPureGrantSent() {
        requests = 0;
    }
}
