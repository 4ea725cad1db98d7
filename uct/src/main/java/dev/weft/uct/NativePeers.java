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
 * Shared memory with native UCX, where a frame is an active message with the frame's id. Native peers take no credit, so
 * they send to an interface of their own, which is simply not read while their frames cannot be consumed.
 */
final class NativePeers {
    private final Port outbound;
    private final Set<NativeLane> lanes = new LinkedHashSet<>();
    private @Nullable Port inbound;
    private @Nullable CommonLane common;
    private boolean closed;

    /** Sends through this port, which its owner drives. */
    NativePeers(Port outbound) {
        this.outbound = outbound;
    }

    static boolean canUse(Port port) {
        return port.resource.isSharedMemory()
                && port.capabilities.connectsToInterface()
                && port.capabilities.copyLimit() >= Lane.SMALLEST_FRAME_LIMIT;
    }

    TransportAddress address() {
        if (inbound == null) {
            inbound = new Port(outbound.site, outbound.resource, 1, Interface.MESSAGE_IDS - 1, this::onFrame);
        }
        return inbound.entry(TransportAddress.NATIVE);
    }

    Route route(PeerAddress peer) {
        for (TransportAddress entry : peer.addresses()) {
            if (outbound.reaches(entry)) {
                return new Direct(entry);
            }
        }
        throw new WeftException(
                Status.UNREACHABLE.withDetail("the native peer does not offer it, or is on another host"));
    }

    int progress() {
        if (inbound == null) {
            return 0;
        }
        return isBackedUp() ? inbound.runChoresOnly() : inbound.progress();
    }

    boolean arm() {
        return inbound == null || (isBackedUp() ? !inbound.hasChores() : inbound.arm());
    }

    void close() {
        closed = true;
        List.copyOf(lanes).forEach(NativeLane::close);
        if (common != null) {
            common.dispose();
        }
        if (inbound != null) {
            inbound.close();
        }
    }

    private boolean isBackedUp() {
        return common != null && common.holdsFrames();
    }

    private void onFrame(int id, long body, int length) {
        if (closed || inbound == null) {
            return;
        }
        if (common == null) {
            common = new CommonLane(inbound);
        }
        common.accept(id, body, length);
    }

    private final class Direct implements Route {
        private final TransportAddress entry;

        Direct(TransportAddress entry) {
            this.entry = entry;
        }

        @Override
        public String description() {
            return outbound.site.name();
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
