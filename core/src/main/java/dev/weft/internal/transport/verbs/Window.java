package dev.weft.internal.transport.verbs;

/**
 * One lane's side of UCX's flow control, which lives in the top three bits of each message's first byte. A sender may
 * send {@link #SIZE} messages, and asks twice on the way for a grant, which makes the window whole again.
 */
final class Window {
    static final int SIZE = 512;
    static final int ID_MASK = 0x1F;

    /** A message of this byte alone is a grant that needs no room in the window. */
    static final int PURE_GRANT = 0xE0;

    /** Asks for a grant with the next message, if there is one. */
    static final int SOFT_REQUEST = 0x20;

    /** Asks for a grant at once. */
    static final int HARD_REQUEST = 0x40;

    static final int GRANT = 0x80;

    private int room = SIZE;
    private int requests;

    boolean isOpen() {
        return room > 0;
    }

    /** Counts a message, and returns the bits that it carries. */
    int spend() {
        int bits = requests == 0 ? 0 : GRANT;
        requests = 0;
        if (room == SIZE / 2) {
            bits |= SOFT_REQUEST;
        } else if (room == SIZE / 4) {
            bits |= HARD_REQUEST;
        }
        room--;
        return bits;
    }

    /** Takes the grant of a message that has arrived, and returns whether it has opened a closed window. */
    boolean onArrived(int header) {
        if ((header & GRANT) == 0) {
            return false;
        }
        boolean closed = room == 0;
        room = SIZE;
        return closed;
    }

    /** Takes the request of a message that has been consumed. Waiting until then stops the peer of a paused lane. */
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
