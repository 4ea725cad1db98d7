package dev.weft.uct;

import dev.weft.WeftException;
import dev.weft.internal.util.LongMap;
import dev.weft.uct.binding.Resource;
import java.util.List;
import java.util.SplittableRandom;

/** One device's lanes to Weft peers. It passes each packet to the lane that the packet names. */
final class DeviceLanes {

    final WorkerInterface workerInterface;

    private final LongMap<WeftLane> lanes;
    private final SplittableRandom random;

    /**
     * Opens the device.
     *
     * @throws WeftException if that fails
     */
    DeviceLanes(TransportContext context, Resource resource) {
        random = new SplittableRandom(context.host().uuid());
        lanes = new LongMap<>(random.nextLong());
        workerInterface = new WorkerInterface(context, resource, Packet.MESSAGE_ID, Packet.MESSAGE_ID, this::onPacket);
    }

    /** Returns the lane's id. It is random, so that a late packet for a lane that has ended finds no other. */
    long add(WeftLane lane) {
        long id;
        do {
            id = random.nextLong(Packet.LANE_ID_LIMIT);
        } while (lanes.get(id) != null);
        lanes.put(id, lane);
        return id;
    }

    void remove(WeftLane lane) {
        lanes.remove(lane.id);
    }

    void close() {
        List<WeftLane> open = lanes.values();
        open.forEach(WeftLane::close);
        if (workerInterface.resource.domain().isDevice()) {
            // A device drops what it has not sent when the endpoint is destroyed, so wait for that. Other drivers hold
            // back at most the rest of one frame.
            workerInterface.driver.runUntil(
                    () -> open.stream().filter(WeftLane::requestConfirmation).count() == 0);
        }
        open.forEach(WeftLane::abort);
        workerInterface.close();
    }

    /** Drops a packet that names no lane: it was on its way when its lane ended. */
    private void onPacket(int id, long packet, int length) {
        if (length >= Packet.HEADER_LENGTH) {
            WeftLane lane = lanes.get(Packet.laneId(packet));
            if (lane != null) {
                lane.onPacket(packet, length);
            }
        }
    }
}
