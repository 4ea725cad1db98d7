package dev.weft.uct.binding;

import dev.weft.internal.os.Memory;

/**
 * What an interface says that it can do.
 *
 * @param shortLimit the longest message that is sent inline, or 0
 * @param copyLimit the longest message that is copied to a buffer of the driver's, or 0
 */
public record Capabilities(long flags, long events, int shortLimit, int copyLimit, int endpointAddressLength) {
    static Capabilities read(long attributes) {
        long flags = Memory.getLong(attributes + Layout.FLAGS);
        return new Capabilities(
                flags,
                Memory.getLong(attributes + Layout.EVENT_FLAGS),
                has(flags, Layout.CAN_SEND_SHORT) ? length(attributes + Layout.SHORT_LIMIT) : 0,
                has(flags, Layout.CAN_SEND_COPY) ? length(attributes + Layout.COPY_LIMIT) : 0,
                length(attributes + Layout.ENDPOINT_ADDRESS_LENGTH));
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

    private static boolean has(long set, long flag) {
        return (set & flag) != 0;
    }

    private static int length(long field) {
        long length = Memory.getLong(field);
        return length < 0 ? Integer.MAX_VALUE : Math.clamp(length, 0, Integer.MAX_VALUE);
    }
}
