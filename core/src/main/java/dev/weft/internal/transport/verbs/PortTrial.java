package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import dev.weft.internal.io.rdma.RdmaDevice;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedDevice;
import dev.weft.internal.io.rdma.SharedQueues;

/** Makes on a port what a lane needs, so that one on which that fails is never advertised. */
final class PortTrial {
    /** No device tells its limit for inline data, and not all set errno when it is exceeded. 96 is Broadcom's. */
    private static final int[] INLINE_LENGTHS = {SendPool.INLINE_LENGTH, 96, 64, 32, 0};

    private PortTrial() {}

    /**
     * Returns how many inline bytes a queue pair may ask for.
     *
     * @throws WeftException if none can be made
     */
    static int run(SharedDevice device, RdmaPort port, int receiveBuffers) {
        RdmaDevice open = device.acquire();
        try {
            SharedQueues queues = open.openQueues(port, SendPool.COMPLETION_ENTRIES, receiveBuffers);
            try {
                return findInlineLength(queues);
            } finally {
                queues.close();
            }
        } finally {
            device.release();
        }
    }

    private static int findInlineLength(SharedQueues queues) {
        for (int index = 0; ; index++) {
            try {
                queues.openQueuePair(SendQueue.DEPTH, INLINE_LENGTHS[index]).close();
                return INLINE_LENGTHS[index];
            } catch (WeftException refused) {
                if (index == INLINE_LENGTHS.length - 1) {
                    throw refused;
                }
            }
        }
    }
}
