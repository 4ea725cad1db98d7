package dev.weft.internal.transport.self;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.NativeAccess;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.memory.shared.Mapping;
import dev.weft.internal.memory.shared.ProcessMemory;
import dev.weft.internal.transport.ring.PageAllocator;
import dev.weft.internal.transport.ring.RingConnection;
import dev.weft.internal.transport.ring.RingLane;
import dev.weft.internal.transport.ring.RingLanes;
import dev.weft.internal.transport.ring.RingLayout;
import dev.weft.internal.util.Cleanup;
import java.lang.ref.Cleaner;
import org.jspecify.annotations.Nullable;

/** The two ends of a worker's connection to itself, and the memory between them. */
final class LanePair {
    /** One core does both copies, so a small bulk area stays in its cache. It is too small to be worth trimming. */
    private static final RingLayout LAYOUT = new RingLayout(RingLayout.SMALLEST_BULK);

    private static final @Nullable PeerMemory OWN_PROCESS = NativeAccess.AVAILABLE
            ? new ProcessMemory((int) ProcessHandle.current().pid())
            : null;

    private final Cleaner.Cleanable mapping;
    private final RingLane connected;
    private final RingLane accepted;
    private boolean halfClosed;

    private final class End implements RingConnection {
        private final boolean connecting;

        End(boolean connecting) {
            this.connecting = connecting;
        }

        @Override
        public void ringDoorbell() {
            peer().activate();
        }

        @Override
        public @Nullable PeerMemory peerMemory() {
            return OWN_PROCESS;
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
            return connecting ? accepted : connected;
        }
    }

    /** @throws WeftException if there is no memory */
    LanePair(RingLanes lanes) {
        long base;
        if (NativeAccess.AVAILABLE) {
            Mapping memory = Mapping.anonymous(LAYOUT.length());
            base = memory.address();
            mapping = Cleanup.register(this, memory::close);
        } else {
            Scratch memory = Scratch.of((int) LAYOUT.length());
            base = memory.address();
            mapping = Cleanup.register(this, memory::close);
        }
        connected = lanes.add(LAYOUT, base, 0, new End(true), PageAllocator.PREALLOCATED);
        accepted = lanes.add(LAYOUT, base, 1, new End(false), PageAllocator.PREALLOCATED);
        connected.open();
        accepted.open();
    }

    RingLane connected() {
        return connected;
    }

    RingLane accepted() {
        return accepted;
    }
}
