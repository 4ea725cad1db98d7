package dev.weft.internal.transport;

import dev.weft.Status;
import org.jspecify.annotations.Nullable;

/** What a {@link Lane} reports. No method throws. */
public interface LaneEvents {
    /** The frame was consumed. */
    int CONSUMED = 0;

    /** The frame was consumed. Deliver no more until the next progress, so that the user can post more receives. */
    int YIELD = 1;

    /** The frame was not consumed. Deliver nothing, not even the lane's end, until {@link Lane#resume()}. */
    int REFUSED = 2;

    /**
     * The frame was not consumed. Deliver it again in the next progress, and count that as work. Only a lane that has a
     * {@link FramePeeker} is told this.
     */
    int DEFERRED = 3;

    /** How much of a body {@link #receiveTarget} needs to see. */
    int TARGET_HEADER_LENGTH = 16;

    /**
     * Delivers a frame, whose body is readable until this returns.
     *
     * @return {@link #CONSUMED}, {@link #YIELD}, {@link #REFUSED} or {@link #DEFERRED}
     */
    int onFrame(int frameId, long body, int length);

    /**
     * Asks where the rest of a long frame belongs, so that it can be read straight there.
     *
     * @param header the first {@link #TARGET_HEADER_LENGTH} bytes of the body
     * @param length of the whole body
     * @return the place for all bytes after the header, instead of {@link #onFrame}; or null to have the frame whole
     */
    @Nullable
    ReceiveTarget receiveTarget(int frameId, long header, int length);

    /** There may be room again, or more frames have been released or confirmed. */
    void onWritable();

    /** The peer's device has refused the write at this position, which is reported before it is confirmed. See {@link RemoteMemory}. */
    default void onWriteRefused(long position, Status reason) {}

    /**
     * The lane has ended and freed itself, after delivering every whole frame that arrived. An end of stream is
     * {@code CONNECTION_RESET}.
     */
    void onClosed(Status reason);
}
