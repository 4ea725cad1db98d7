package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * A lane to a Weft peer. A closing lane sends {@link Packet#END} after its frames, and keeps its endpoint until the
 * peer has taken that and closed the out-of-band connection. If that connection closes first, the peer has gone.
 */
final class WeftLane extends PairedLane {
    /** How many progress calls a dead peer's last frames get, if other peers keep the interface busy. */
    private static final int DRAIN_ROUNDS = 10_000;

    private static final Status PROBE_TIMED_OUT =
            Status.UNREACHABLE.withDetail("the peer's device did not answer in time");

    private static final Status STOPPED = Status.CONNECTION_RESET.withDetail("the device has stopped the connection");

    private static final Status REFUSED = Status.REGION_CLOSED.withDetail(
            "the peer's device refused an access: the region is closed, or the key or the range is wrong");

    private enum State {
        /** Not ended, though perhaps not connected yet. */
        OPEN,
        /** The peer has gone, and the driver may still hold its last frames. */
        DRAINING,
        /** It has no endpoint any more. The end is reported once the user has taken the frames that wait. */
        ENDED,
        /** Closed by its user. The endpoint stays until the peer has taken the frames and {@link Packet#END}. */
        LINGERING,
        /** Closed, and without an endpoint. Its next task frees it. */
        CLOSED,
        FREED
    }

    final long id;

    private final DeviceLanes lanes;
    private final WorkerInterface workerInterface;
    private final WorkerInterface.Task task;
    private final PacketSender sender;
    private final FrameReceiver receiver;
    private final CreditWindow window = new CreditWindow();
    private byte[] ownEndpoint = new byte[0];
    private @Nullable Endpoint endpoint;
    private @Nullable UctRemoteMemory memory;
    private EventLoop.@Nullable Timer timeout;
    private @Nullable Runnable onFreed;
    private State state = State.OPEN;
    private Status endReason = Status.CONNECTION_RESET;
    private int drainRounds;

    /**
     * What the driver had confirmed when the lane's task last ran. Shared memory confirms at once, even to a dead peer.
     * Without this delay, a loop of flushes would never make the progress call that polls the out-of-band connection.
     */
    private long confirmed;

    /**
     * Makes an unconnected one.
     *
     * @throws WeftException if the device is out of resources
     */
    WeftLane(DeviceLanes lanes) {
        this.lanes = lanes;
        workerInterface = lanes.workerInterface;
        task = workerInterface.new Task(this::progress);
        sender = new PacketSender(workerInterface, task, this::onFailed);
        receiver = new FrameReceiver(workerInterface, task, this::onConsumed);
        id = lanes.add(this);
        try {
            // Connecting to an endpoint is preferred, because the driver need not guess which two endpoints belong
            // together.
            if (workerInterface.capabilities.connectsToEndpoint()) {
                endpoint = workerInterface.driver.newEndpoint(sender);
                ownEndpoint = endpoint.ownAddress();
            }
        } catch (WeftException failed) {
            abort();
            throw failed;
        }
    }

    @Override
    public String name() {
        return workerInterface.context.name();
    }

    @Override
    public TransportAddress address() {
        return workerInterface.entry(0);
    }

    @Override
    public byte[] endpointAddress() {

        boolean deviceAtomics = workerInterface.context.settings().get(VerbsKeys.DEVICE_ATOMICS) == VerbsKeys.Wish.YES;
        return new LaneAddress(id, deviceAtomics, workerInterface.capabilities.copyLimit(), ownEndpoint).toBytes();
    }

    @Override
    public void connect(TransportAddress peer, byte[] peerEndpoint) {
        LaneAddress other = LaneAddress.parse(peerEndpoint);
        if (isDetached()) {
            throw new WeftException(Status.NOT_CONNECTED.withDetail("the lane has ended"));
        } else if (endpoint == null) {
            endpoint = workerInterface.driver.connect(peer.device(), peer.port(), sender);
        } else {
            endpoint.connect(peer.device(), other.endpoint());
        }
        sender.start(endpoint, other.laneId(), Math.min(other.packetLimit(), workerInterface.capabilities.copyLimit()));
        if (workerInterface.domain != null && peer.domain() != WorkerInterface.NO_DOMAIN) {
            memory = new UctRemoteMemory(
                    workerInterface, workerInterface.domain, peer.domain(), other.deviceAtomics(), endpoint, sender);
        }
    }

    @Override
    public @Nullable RemoteMemory remoteMemory() {
        return memory;
    }

    @Override
    public void probe(long timeoutNanos) {
        sender.probe();
        setTimeout(timeoutNanos, () -> {
            if (sender.isProbing()) {
                end(PROBE_TIMED_OUT);
            }
        });
    }

    @Override
    public void bind(LaneEvents events) {
        receiver.bind(isClosed() ? null : events);
    }

    @Override
    public int frameLimit() {
        return Packet.FRAME_LIMIT;
    }

    @Override
    public int fragmentLength() {
        return Math.min(Packet.FRAME_LIMIT, workerInterface.capabilities.copyLimit() - Packet.HEADER_LENGTH);
    }

    /** A rendezvous saves only the copy to the queue of unexpected messages. */
    @Override
    public long rendezvousThreshold() {
        return CreditWindow.SIZE;
    }

    @Override
    public long reserve(int frameId, int length) {
        return isClosed() ? 0 : sender.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return sender.commit();
    }

    @Override
    public long position() {
        return sender.position;
    }

    @Override
    public long released() {
        return sender.released;
    }

    @Override
    public long confirmed() {
        return Math.min(confirmed, memory == null ? Long.MAX_VALUE : memory.reported());
    }

    @Override
    public void confirm() {
        sender.confirm();
    }

    @Override
    public void resume() {
        receiver.resume();
    }

    @Override
    public void whenFreed(Runnable action) {
        if (isDetached()) {
            action.run();
        } else {
            onFreed = action;
        }
    }

    @Override
    public void end(Status reason) {
        switch (state) {
            case OPEN -> {
                state = State.DRAINING;
                endReason = reason;
                drainRounds = DRAIN_ROUNDS;
                sender.stop();
                task.schedule();
            }
            case LINGERING -> detach();
            case DRAINING, ENDED, CLOSED, FREED -> {}
        }
    }

    @Override
    public void close() {
        if (isClosed()) {
            return;
        }
        state = state == State.ENDED ? State.CLOSED : State.LINGERING;
        receiver.bind(null);
        task.schedule();
        if (memory != null && memory.close() && endpoint != null) {
            detach();
            endpoint.closeAndWait();
        } else if (sender.isRunning()) {
            setTimeout(workerInterface.context.settings().get(Keys.CLOSE_TIMEOUT), this::detach);
            sender.sendEnd();
        } else {
            detach();
        }
    }

    /** Tells whether a closed lane has frames that the peer's device has not confirmed, and asks for that. */
    boolean requestConfirmation() {
        if (!isDetached()) {
            sender.confirm();
        }
        return !isDetached() && sender.confirmed < sender.position;
    }

    /** Closes without waiting for the peer. */
    void abort() {
        close();
        detach();
    }

    void onPacket(long packet, int length) {
        int kind = Packet.kind(packet);
        if (isDetached()) {
            return;
        } else if (kind == Packet.END) {
            endNow(Status.CONNECTION_RESET);
        } else if (kind == Packet.CREDIT) {
            if (!sender.takeGrant()) {
                failProtocol("gave back more credit than it was owed");
            }
        } else if (Packet.isFrame(kind)) {
            onPiece(kind, packet + Packet.HEADER_LENGTH, length - Packet.HEADER_LENGTH, Packet.hasMore(packet));
        } else if (kind != Packet.PROBE) {
            failProtocol("sent a packet of kind " + kind);
        }
    }

    private void onPiece(int frameId, long data, int length, boolean more) {
        if (isClosed()) {
            return;
        }
        int frameLength = receiver.partialLength() + length;
        if (frameLength > Packet.FRAME_LIMIT || CreditWindow.cost(frameLength) > window.remaining()) {
            failProtocol("sent a frame of " + frameLength + " bytes, with credit for " + window.remaining());
            return;
        }
        if (!more) {
            window.onArrived(frameLength);
        }
        try {
            receiver.accept(frameId, data, length, more);
        } catch (WeftException noMemory) {
            endNow(noMemory.status());
        }
    }

    private void onConsumed(int length) {
        if (window.onConsumed(length)) {
            sender.oweGrant();
            task.schedule();
        }
    }

    /**
     * Translates libuct's status. A device reports a dead peer as a timeout, a refused access as a reset, and what it
     * drops after stopping as cancelled, although no user cancelled it.
     */
    private void onFailed(Status reason) {
        if (reason.equals(Status.CANCELLED)) {
            end(STOPPED);
        } else {
            end(memory != null && reason.equals(Status.CONNECTION_RESET) ? REFUSED : reason);
        }
    }

    private void failProtocol(String violation) {
        endNow(Status.PROTOCOL_ERROR.withDetail("the peer " + violation));
    }

    private void endNow(Status reason) {
        end(reason);
        detach();
    }

    private void progress() {
        if (!isClosed()) {
            receiver.deliverBacklog();
        }
        if (memory != null && !isDetached()) {
            memory.report();
        }
        sender.push();
        if (state != State.DRAINING || !workerInterface.resource.isSharedMemory()) {
            confirmed = sender.confirmed;
        }
        LaneEvents events = receiver.events();
        if (sender.takeWritable() && events != null) {
            events.onWritable();
        }
        if (state == State.DRAINING || state == State.ENDED) {
            finishEnding();
        }
        switch (state) {
            case LINGERING -> receiver.free();
            case CLOSED -> {
                state = State.FREED;
                receiver.free();
                sender.free();
                lanes.remove(this);
            }
            case OPEN, DRAINING, ENDED, FREED -> {}
        }
    }

    /** Reports the end, after all that the peer had sent. */
    private void finishEnding() {
        // Wait at least one whole round, because this one may have run the driver before the peer's end was known.
        if (!isDetached() && (drainRounds-- == DRAIN_ROUNDS || (drainRounds > 0 && !workerInterface.isDrained()))) {
            task.schedule();
            return;
        }
        detach();
        LaneEvents events = receiver.events();
        if (receiver.isEmpty() && events != null) {
            close();
            events.onClosed(endReason);
        }
    }

    /** Closes the endpoint and the out-of-band connection. */
    private void detach() {
        if (isDetached()) {
            return;
        }
        state = state == State.LINGERING ? State.CLOSED : State.ENDED;
        sender.stop();
        if (timeout != null) {
            timeout.cancel();
        }
        if (endpoint != null) {
            endpoint.close();
        }
        if (onFreed != null) {
            onFreed.run();
        }
        task.schedule();
    }

    private void setTimeout(long delayNanos, Runnable action) {
        if (timeout != null) {
            timeout.cancel();
        }
        timeout = workerInterface.context.loop().schedule(delayNanos, action);
    }

    /** Tells whether its user has closed it. */
    private boolean isClosed() {
        return switch (state) {
            case OPEN, DRAINING, ENDED -> false;
            case LINGERING, CLOSED, FREED -> true;
        };
    }

    private boolean isDetached() {
        return switch (state) {
            case OPEN, DRAINING, LINGERING -> false;
            case ENDED, CLOSED, FREED -> true;
        };
    }
}
