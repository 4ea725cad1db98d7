package dev.weft.internal.transport.self;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.shared.ProcessMemory;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Mappings;
import dev.weft.internal.transport.ring.PageAllocator;
import dev.weft.internal.transport.ring.RingConnection;
import dev.weft.internal.transport.ring.RingLane;
import dev.weft.internal.transport.ring.RingLanes;
import dev.weft.internal.transport.ring.RingLayout;
import dev.weft.internal.util.Cleanup;
import java.lang.ref.Cleaner;

/** The two ends of a worker's connection to itself, and the memory between them. */
final class LanePair {
    /** One core does both copies, so the bulk area should stay in its cache. That is too little to give back. */
    private static final RingLayout LAYOUT = new RingLayout(RingLayout.SMALLEST_BULK);

    private final Cleaner.Cleanable mapping;
    private final RingLane dialled;
    private final RingLane accepted;
    private boolean halfClosed;

    private final class End implements RingConnection {
        private final boolean dialling;

        End(boolean dialling) {
            this.dialling = dialling;
        }

        @Override
        public void ringDoorbell() {
            peer().activate();
        }

        @Override
        public PeerMemory peerMemory() {
            return new ProcessMemory((int) ProcessHandle.current().pid());
        }

        @Override
        public void release() {
            if (halfClosed) {
                mapping.clean();
            } else {
                halfClosed = true;
                peer().end(Status.CONNECTION_RESET.withDetail("the other end has closed"));
            }
        }

        private RingLane peer() {
            return dialling ? accepted : dialled;
        }
    }

    /** @throws WeftException if there is no memory */
    LanePair(RingLanes lanes) {
        long base = Mappings.mapPrivate(LAYOUT.length());
        if (base < 0) {
            throw new WeftException(Errno.status("cannot map " + LAYOUT.length() + " bytes", base));
        }
        mapping = Cleanup.register(this, () -> Mappings.unmap(base, LAYOUT.length()));
        dialled = lanes.add(LAYOUT, base, 0, new End(true), PageAllocator.PREALLOCATED);
        accepted = lanes.add(LAYOUT, base, 1, new End(false), PageAllocator.PREALLOCATED);
        dialled.open();
        accepted.open();
    }

    RingLane dialled() {
        return dialled;
    }

    RingLane accepted() {
        return accepted;
    }
}
