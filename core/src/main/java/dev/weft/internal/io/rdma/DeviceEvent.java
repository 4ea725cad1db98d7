package dev.weft.internal.io.rdma;

/**
 * Something that a device reports apart from its completions.
 *
 * @param subject the number of the queue pair or port, or else 0
 */
public record DeviceEvent(Kind kind, int subject) {
    public enum Kind {
        /** A stopped queue pair will take no more buffers from the shared receive queue. */
        LAST_RECEIVE,
        /** The device has stopped a queue pair. */
        QUEUE_PAIR_FAILED,
        PORT_DOWN,
        /** The device, or a queue that its queue pairs share, can no longer be used. */
        DEVICE_FAILED
    }
}
