package dev.weft.internal.transport.mailbox;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.UnixSocket;
import dev.weft.internal.io.loop.Throttle;
import dev.weft.internal.memory.PeerMemory;
import dev.weft.internal.memory.shared.Mapping;
import dev.weft.internal.memory.shared.MemoryFile;
import dev.weft.internal.memory.shared.PeerProcess;
import dev.weft.internal.transport.ring.PageAllocator;
import dev.weft.internal.transport.ring.RingConnection;
import dev.weft.internal.transport.ring.RingLane;
import dev.weft.internal.transport.ring.RingLayout;
import org.jspecify.annotations.Nullable;

/** One lane's mapping and socket. The socket carries doorbells, and its hang-up shows that the peer closed or died. */
final class MailboxConnection implements RingConnection, PageAllocator {
    /** Any other byte on the socket is a {@link RejectReason}. */
    private static final byte DOORBELL = 0;

    private static final long TRIM_INTERVAL_NANOS = 1_000_000_000;

    private final UnixSocket socket;
    private final Resources resources;
    private final Mapping mapping;
    private final Resources.Entry mappingResource;
    private final RingLane lane;
    private final EventLoop.Timer trimTimer;
    private final Throttle hangUpChecks = new Throttle();
    private final byte[] input = new byte[UnixSocket.BUFFER_LENGTH];
    private @Nullable MailboxConnector connector;
    private @Nullable PeerMemory peerMemory;
    private Resources.@Nullable Entry processResource;
    private boolean hungUp;

    /**
     * Maps a file, which stays the caller's, and takes over a socket.
     *
     * @throws WeftException if there is no memory; the socket then stays the caller's too
     */
    MailboxConnection(MailboxContext context, UnixSocket socket, MemoryFile file, RingLayout layout, int side) {
        this.socket = socket;
        this.resources = context.loop().resources();
        this.mapping = Mapping.shared(file, layout.length(), RingLayout.RESIDENT_LENGTH);
        this.mappingResource = resources.add(mapping::close);
        this.lane = context.lanes().add(layout, mapping.address(), side, this, this);
        this.trimTimer = context.loop().newTimer(this::trim);
    }

    RingLane lane() {
        return lane;
    }

    /** Sets the connector to stop if the lane is closed before {@link #start}. */
    void setConnector(MailboxConnector connector) {
        this.connector = connector;
    }

    /**
     * Starts reading the connected socket.
     *
     * @param peerProcess 0 if the peer is not visible in this PID namespace
     * @throws WeftException if the socket cannot be watched
     */
    void start(int peerProcess) {
        connector = null;
        if (peerProcess != 0) {
            PeerProcess process = socket.newPeerProcess(peerProcess);
            peerMemory = process;
            processResource = resources.add(process::close);
        }
        socket.watch(this::onReadable);
    }

    private void onReadable() {
        try {
            int count = socket.read(input);
            if (count == UnixSocket.END_OF_STREAM) {
                end(Status.CONNECTION_RESET.withDetail("the peer has closed its mailbox or died"));
            }
            for (int index = 0; index < count; index++) {
                if (input[index] != DOORBELL) {
                    end(RejectReason.statusOf(Byte.toUnsignedInt(input[index])));
                    break;
                }
            }
        } catch (WeftException failure) {
            end(failure.status());
        }
        lane.activate();
    }

    @Override
    public void ringDoorbell() {
        try {
            socket.writeByte(DOORBELL);
        } catch (WeftException failure) {
            end(failure.status());
        }
    }

    @Override
    public void allocate(long address, int length) {
        mapping.populate(address, length);
        if (!trimTimer.isPending()) {
            trimTimer.start(TRIM_INTERVAL_NANOS);
        }
    }

    @Override
    public void free(long address, int length) {
        mapping.discard(address, length);
    }

    @Override
    public @Nullable PeerMemory peerMemory() {
        return peerMemory;
    }

    @Override
    public boolean hasHungUp() {
        return hungUp || (hangUpChecks.isDue() && checkForHangUp());
    }

    private boolean checkForHangUp() {
        hungUp = socket.hasHungUp();
        return hungUp;
    }

    @Override
    public void release() {
        if (connector != null) {
            connector.close();
        }
        trimTimer.cancel();
        if (processResource != null) {
            processResource.release();
        }
        socket.close();
        mappingResource.release();
    }

    private void trim() {
        if (lane.trim()) {
            trimTimer.start(TRIM_INTERVAL_NANOS);
        }
    }

    private void end(Status reason) {
        socket.unwatch();
        lane.end(reason);
    }
}
