package dev.weft.uct;

import dev.weft.WeftException;
import dev.weft.uct.binding.Handles;
import dev.weft.uct.binding.Resource;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SplittableRandom;

/** One device's lanes to Weft peers, and the way from a packet to its lane. */
final class Adapter {
    /** A token is a handle below this many bits, under as many random ones, so that a stale packet finds no lane. */
    private static final int HANDLE_BITS = 24;

    final Port port;

    private final Handles<PeerLane> handles = new Handles<>();
    private final Set<PeerLane> lanes = new LinkedHashSet<>();
    private final SplittableRandom random;

    /**
     * Opens the device.
     *
     * @throws WeftException if that fails
     */
    Adapter(Site site, Resource resource) {
        random = new SplittableRandom(site.host().uuid());
        port = new Port(site, resource, Packet.MESSAGE_ID, Packet.MESSAGE_ID, this::onPacket);
    }

    /** Returns the lane's token. */
    long add(PeerLane lane) {
        lanes.add(lane);
        return random.nextLong(1 << HANDLE_BITS) << HANDLE_BITS | handles.add(lane);
    }

    void remove(PeerLane lane) {
        lanes.remove(lane);
        handles.remove(handle(lane.token));
    }

    void close() {
        lanes.forEach(PeerLane::close);
        if (port.resource.domain().isDevice()) {
            // What a device has not sent goes with its endpoint. Other drivers keep back at most the rest of one frame.
            port.driver.runUntil(
                    () -> lanes.stream().filter(PeerLane::pursueDelivery).count() == 0);
        }
        lanes.forEach(PeerLane::abandon);
        port.close();
    }

    /** A packet for no lane was on its way when its lane ended. */
    private void onPacket(int id, long packet, int length) {
        if (length >= Packet.HEADER_LENGTH) {
            long token = Packet.token(packet);
            PeerLane lane = handles.get(handle(token));
            if (lane != null && lane.token == token) {
                lane.onPacket(packet, length);
            }
        }
    }

    private static int handle(long token) {
        return (int) token & ((1 << HANDLE_BITS) - 1);
    }
}
