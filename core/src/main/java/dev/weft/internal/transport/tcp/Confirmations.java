package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Both sides of the exchange that proves delivery: an empty PUT_REQ, and the PUT_ACK that the peer sends once it has
 * taken every earlier frame. Acknowledgements are cumulative, so however many are owed, one frame answers them all.
 */
final class Confirmations {
    private static final long[] NONE = {};

    /** The lane's position at each unanswered request, indexed by its sequence number. */
    private long[] positions = NONE;

    private int oldestSequence;
    private int nextSequence;
    private long requested;
    private long confirmed;
    private boolean requestOwed;
    private boolean ackOwed;
    private int ackSequence;

    long confirmed() {
        return confirmed;
    }

    boolean owesFrames() {
        return requestOwed || ackOwed;
    }

    /** Schedules a request, unless an earlier one covers this position. */
    void request(long position) {
        requestOwed |= position > requested;
    }

    /** Adds the owed frames, as far as they fit. */
    void writeTo(OutboundBuffer output, long position) {
        long body = ackOwed ? output.reserve(TcpFrames.PUT_ACK, TcpFrames.PUT_ACK_LENGTH) : 0;
        if (body != 0) {
            Memory.putInt(body, ackSequence);
            output.commit();
            ackOwed = false;
        }
        body = requestOwed ? output.reserve(TcpFrames.PUT_REQUEST, TcpFrames.PUT_REQUEST_LENGTH) : 0;
        if (body != 0) {
            Memory.putLong(body, 0);
            Memory.putLong(body + TcpFrames.PUT_DATA_LENGTH_OFFSET, 0);
            Memory.putInt(body + TcpFrames.PUT_SEQUENCE_OFFSET, nextSequence);
            output.commit();
            remember(position);
            requestOwed = false;
        }
    }

    /** Takes the peer's PUT_REQ. Returns what is wrong with it, or null. */
    @Nullable
    String onRequest(long body, int length) {
        if (length != TcpFrames.PUT_REQUEST_LENGTH) {
            return "a PUT_REQ of " + length + " bytes";
        }
        long dataLength = Memory.getLong(body + TcpFrames.PUT_DATA_LENGTH_OFFSET);
        if (dataLength != 0) {
            return "a raw write of " + Long.toUnsignedString(dataLength) + " bytes to memory, which was never offered";
        }
        ackSequence = Memory.getInt(body + TcpFrames.PUT_SEQUENCE_OFFSET);
        ackOwed = true;
        return null;
    }

    /** Takes the peer's PUT_ACK. Returns what is wrong with it, or null. */
    @Nullable
    String onAck(long body, int length) {
        if (length != TcpFrames.PUT_ACK_LENGTH) {
            return "a PUT_ACK of " + length + " bytes";
        }
        int sequence = Memory.getInt(body);
        if (Integer.compareUnsigned(sequence - oldestSequence, nextSequence - oldestSequence) >= 0) {
            return "a PUT_ACK for request " + Integer.toUnsignedString(sequence) + ", which is not outstanding";
        }
        confirmed = positions[sequence & (positions.length - 1)];
        oldestSequence = sequence + 1;
        return null;
    }

    private void remember(long position) {
        if (nextSequence - oldestSequence == positions.length) {
            long[] larger = new long[Math.max(4, 2 * positions.length)];
            for (int sequence = oldestSequence; sequence != nextSequence; sequence++) {
                larger[sequence & (larger.length - 1)] = positions[sequence & (positions.length - 1)];
            }
            positions = larger;
        }
        positions[nextSequence++ & (positions.length - 1)] = position;
        requested = position;
    }
}
