package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.rdma.MemoryRegion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one end of a lane tells the other about its queue pair.
 *
 * <pre>
 * UCX's flags (1)   the queue pair's number (3)   then one of:
 *   between Weft peers, unless they are 0   Weft's flags (1)
 *   with native UCX, if its flag 1 is set   the upper bytes of a {@link FlushKey} (3), of which the first is also an id
 * </pre>
 *
 * @param needsGlobal whether InfiniBand packets need a global route header, on which both ends must agree
 * @param deviceAtomics whether that side lets its device do atomics on its regions
 * @param strictOffset what to add to an address that is accessed with the second word of a native key
 */
record EndpointAddress(int number, boolean needsGlobal, boolean deviceAtomics, int strictOffset) {
    private static final int LENGTH = 4;
    private static final int UCX_HAS_INDIRECT_KEY = 1;
    private static final int UCX_NO_OFFSET = 2;
    private static final int NEEDS_GLOBAL = 1;
    private static final int DEVICE_ATOMICS = 2;

    static EndpointAddress parseWeft(byte[] bytes) {
        int flags = bytes.length > LENGTH ? bytes[LENGTH] : 0;
        return new EndpointAddress(numberIn(bytes), (flags & NEEDS_GLOBAL) != 0, (flags & DEVICE_ATOMICS) != 0, 0);
    }

    static EndpointAddress parseNative(byte[] bytes, boolean needsGlobal) {
        boolean shifted =
                bytes.length > LENGTH && (bytes[0] & (UCX_HAS_INDIRECT_KEY | UCX_NO_OFFSET)) == UCX_HAS_INDIRECT_KEY;
        return new EndpointAddress(numberIn(bytes), needsGlobal, true, shifted ? 8 * (bytes[LENGTH] & 0xFF) : 0);
    }

    private static int numberIn(byte[] bytes) {
        if (bytes.length < LENGTH) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer's endpoint address is damaged"));
        }
        return (bytes[1] & 0xFF) | (bytes[2] & 0xFF) << 8 | (bytes[3] & 0xFF) << 16;
    }

    static byte[] forNative(int number, @Nullable MemoryRegion flushWord) {
        byte[] plain = new EndpointAddress(number, false, false, 0).toBytes();
        if (flushWord == null) {
            return plain;
        }
        int key = flushWord.remoteKey();
        return new byte[] {
            UCX_HAS_INDIRECT_KEY | UCX_NO_OFFSET,
            plain[1],
            plain[2],
            plain[3],
            (byte) (key >> 8),
            (byte) (key >> 16),
            (byte) (key >> 24)
        };
    }

    byte[] toBytes() {
        int flags = (needsGlobal ? NEEDS_GLOBAL : 0) | (deviceAtomics ? DEVICE_ATOMICS : 0);
        byte[] bytes = {0, (byte) number, (byte) (number >> 8), (byte) (number >> 16), (byte) flags};
        return flags == 0 ? Arrays.copyOf(bytes, LENGTH) : bytes;
    }
}
