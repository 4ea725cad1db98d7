package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Interface;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Shared memory with native UCX, where a frame is an active message with the frame's id. Native peers know no credit,
 * so they send to an interface of their own, which is not polled while their frames cannot be consumed.
 */
final class NativePeers {
    private final WorkerInterface outbound;
    private final Set<NativeLane> lanes = new LinkedHashSet<>();
    private @Nullable WorkerInterface inbound;
    private @Nullable MultiplexedLane multiplexed;
    private boolean closed;

    /** Sends through this interface, on which the caller makes progress. */
    NativePeers(WorkerInterface outbound) {
        this.outbound = outbound;
    }

    static boolean canUse(WorkerInterface workerInterface) {
        return workerInterface.resource.isSharedMemory()
                && workerInterface.capabilities.connectsToInterface()
                && workerInterface.capabilities.copyLimit() >= Lane.SMALLEST_FRAME_LIMIT;
    }

    TransportAddress address() {
        if (inbound == null) {
            inbound = new WorkerInterface(
                    outbound.context, outbound.resource, 1, Interface.MESSAGE_IDS - 1, this::onFrame);
        }
        return inbound.entry(TransportAddress.NATIVE);
    }

    Route route(PeerAddress peer) {
        for (TransportAddress entry : peer.addresses()) {
            if (outbound.reaches(entry)) {
                return new NativeRoute(entry);
            }
        }
        throw new WeftException(
                Status.UNREACHABLE.withDetail("the native peer does not offer it, or is on another host"));
    }

    int progress() {
        if (inbound == null) {
            return 0;
        }
        return isBackedUp() ? inbound.runTasksOnly() : inbound.progress();
    }

    boolean arm() {
        return inbound == null || (isBackedUp() ? !inbound.hasTasks() : inbound.arm());
    }

    void close() {
        closed = true;
        List.copyOf(lanes).forEach(NativeLane::close);
        if (multiplexed != null) {
            multiplexed.dispose();
        }
        if (inbound != null) {
            inbound.close();
        }
    }

    private boolean isBackedUp() {
        return multiplexed != null && multiplexed.hasBacklog();
    }

    private void onFrame(int id, long body, int length) {
        if (closed || inbound == null) {
            return;
        }
        if (multiplexed == null) {
            multiplexed = new MultiplexedLane(inbound);
        }
        multiplexed.accept(id, body, length);
    }

    private final class NativeRoute implements Route {
        private final TransportAddress entry;

        NativeRoute(TransportAddress entry) {
            this.entry = entry;
        }

        @Override
        public String description() {
            return outbound.context.name();
        }

        @Override
        public Lane connect() {
            NativeLane lane = new NativeLane(outbound, entry, lanes::remove);
            lanes.add(lane);
            return lane;
        }

        @Override
        public boolean detectsFailure() {
            return true;
        }
    }
}
