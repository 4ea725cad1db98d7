package dev.weft.uct.binding;

import dev.weft.internal.memory.Memory;

/**
 * What an interface says that it can do.
 *
 * @param shortLimit the longest message that is sent inline, or 0
 * @param copyLimit the longest message that is copied to a buffer of the driver's, or 0
 */
public record Capabilities(
        long flags, long events, int shortLimit, int copyLimit, int endpointAddressLength, Accesses access) {
    /**
     * The lengths of its puts and gets, with limits of 0 for the kinds that it lacks.
     *
     * @param atomics whether it has fetching add and compare-and-swap on 64-bit words
     */
    public record Accesses(int shortLimit, int copyLimit, int directMinimum, int directLimit, boolean atomics) {}

    static Capabilities read(long attributes) {
        long flags = Memory.getLong(attributes + Layout.FLAGS);
        return new Capabilities(
                flags,
                Memory.getLong(attributes + Layout.EVENT_FLAGS),
                limit(attributes, Layout.CAN_SEND_SHORT, Layout.SHORT_LIMIT),
                limit(attributes, Layout.CAN_SEND_COPY, Layout.COPY_LIMIT),
                length(attributes + Layout.ENDPOINT_ADDRESS_LENGTH),
                new Accesses(
                        limit(attributes, Layout.CAN_PUT_SHORT, Layout.PUT_SHORT_LIMIT),
                        limit(attributes, Layout.CAN_PUT_AND_GET_COPY, Layout.PUT_COPY_LIMIT, Layout.GET_COPY_LIMIT),
                        Math.max(
                                length(attributes + Layout.PUT_DIRECT_MINIMUM),
                                length(attributes + Layout.GET_DIRECT_MINIMUM)),
                        limit(
                                attributes,
                                Layout.CAN_PUT_AND_GET_DIRECT,
                                Layout.PUT_DIRECT_LIMIT,
                                Layout.GET_DIRECT_LIMIT),
                        has(
                                Memory.getLong(attributes + Layout.FETCHING_ATOMICS),
                                1L << Layout.ATOMIC_ADD | 1L << Layout.ATOMIC_COMPARE_AND_SWAP)));
    }

    public boolean connectsToInterface() {
        return has(flags, Layout.CONNECTS_TO_INTERFACE);
    }

    public boolean connectsToEndpoint() {
        return has(flags, Layout.CONNECTS_TO_ENDPOINT);
    }

    public boolean hasPendingQueue() {
        return has(flags, Layout.CAN_QUEUE);
    }

    public boolean checksPeers() {
        return has(flags, Layout.CAN_CHECK);
    }

    public boolean handlesPeerFailure() {
        return has(flags, Layout.HANDLES_PEER_FAILURE);
    }

    public boolean mayDuplicate() {
        return has(flags, Layout.MAY_DUPLICATE);
    }

    public boolean deliversInProgress() {
        return has(flags, Layout.CALLS_BACK_IN_PROGRESS);
    }

    public boolean signalsSends() {
        return has(events, Layout.SIGNALS_SENDS);
    }

    public boolean signalsArrivals() {
        return has(events, Layout.SIGNALS_ARRIVALS) && (hasDescriptor() || has(events, Layout.SIGNALS_BY_CALLBACK));
    }

    public boolean hasDescriptor() {
        return has(events, Layout.SIGNALS_BY_DESCRIPTOR);
    }

    static boolean has(long set, long wanted) {
        return (set & wanted) == wanted;
    }

    /** Returns the least of these fields, or 0 without these flags. */
    private static int limit(long attributes, long wanted, int... fields) {
        int least = has(Memory.getLong(attributes + Layout.FLAGS), wanted) ? Integer.MAX_VALUE : 0;
        for (int field : fields) {
            least = Math.min(least, length(attributes + field));
        }
        return least;
    }

    private static int length(long field) {
        long length = Memory.getLong(field);
        return length < 0 ? Integer.MAX_VALUE : Math.clamp(length, 0, Integer.MAX_VALUE);
    }
}
