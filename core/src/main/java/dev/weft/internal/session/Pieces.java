package dev.weft.internal.session;

import dev.weft.internal.config.Setting;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.wire.FrameId;

/** Cuts payloads into an {@link Outlet}'s frames. Each piece is copied, or borrowed by the lane where that pays. */
public final class Pieces {
    private final Outlet outlet;
    private long lendThreshold = Long.MAX_VALUE;

    // The frame that has been reserved.
    private long address;
    private int length;
    private boolean lending;

    Pieces(Outlet outlet) {
        this.outlet = outlet;
    }

    /** Takes the user's threshold for a new lane, and returns the length from which it borrows. */
    long use(Lane lane, long chosenThreshold) {
        if (lane.zeroCopy() == null) {
            lendThreshold = Long.MAX_VALUE;
        } else {
            lendThreshold = chosenThreshold == Setting.AUTO
                    ? lane.zeroCopy().zeroCopyThreshold()
                    : Math.max(1, chosenThreshold);
        }
        return lendThreshold;
    }

    /**
     * Reserves a frame for a header and the next {@link #length()} bytes of a payload.
     *
     * @param least how many bytes the frame must carry; it has to fit in a fragment
     * @param most how many it may carry
     * @return where to write the header, or 0 if there is no room
     */
    public long reserve(Operation operation, int frameId, int headerLength, long least, long most) {
        long run = most >= lendThreshold && outlet.lane().zeroCopy() != null
                ? Math.min(most, operation.payload.nativeRun(operation.moved))
                : 0;
        lending = run >= lendThreshold && run >= least;
        if (lending) {
            int limit = frameId == FrameId.DATA ? outlet.lane().zeroCopy().directFrameLimit() : outlet.frameLimit();
            length = (int) Math.min(run, limit - headerLength);
        } else {
            length = (int) Math.min(most, outlet.fragmentLength() - headerLength);
        }
        long body = outlet.reserve(frameId, headerLength + (lending ? 0 : length));
        address = body + headerLength;
        return body;
    }

    public int length() {
        return length;
    }

    /** Sends the reserved piece. Returns false, having sent nothing, if the buffer is unusable. */
    public boolean commit(Operation operation) {
        Payload payload = operation.payload;
        if (lending) {
            boolean gone = outlet.lane()
                    .zeroCopy()
                    .commitZeroCopy(
                            payload.runSegment(), payload.runOffset(operation.moved), length, payload.startEpoch());
            outlet.committed(operation, gone);
        } else if (payload.read(operation.moved, address, length)) {
            outlet.commit(operation);
        } else {
            return false;
        }
        operation.moved += length;
        outlet.link.traffic.bytesSent += length;
        return true;
    }
}
