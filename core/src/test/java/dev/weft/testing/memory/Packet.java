package dev.weft.testing.memory;

/**
 * A frame or a call message under way.
 *
 * @param id the frame's id, or {@link #CALL_MESSAGE}
 * @param number a frame's position on its lane, or a call message's status
 * @param complete how much of the body was written before the connection ended
 */
@SuppressWarnings("ArrayRecordComponent")
record Packet(int id, long number, byte[] body, int complete, long arrival) {
    static final int CALL_MESSAGE = 0;

    boolean isWhole() {
        return complete == body.length;
    }
}
