package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * A lane to a Weft peer. A closing lane sends {@link Packet#END} after its frames, and keeps its endpoint until the peer
 * has taken that and hung up the lifeline. A hang-up without it means that the peer has gone.
 */
final class PeerLane extends PairedLane {
    /** How many progress calls a dead peer's last frames get, if other peers keep the interface busy. */
    private static final int DRAIN_ROUNDS = 10_000;

    private static final Status UNANSWERED = Status.UNREACHABLE.withDetail("the peer's device did not answer in time");

    private static final Status STOPPED = Status.CONNECTION_RESET.withDetail("the device has stopped the connection");

    private static final Status REFUSED = Status.REGION_CLOSED.withDetail(
            "the peer's device refused an access: the region is closed, or the key or the range is wrong");

    final long token;

    private final Adapter adapter;
    private final Port port;
    private final Port.Chore chore;
    private final PacketOutbox outbox;
    private final Inbox inbox;
    private byte[] ownEndpoint = new byte[0];
    private @Nullable Endpoint endpoint;
    private @Nullable LaneMemory memory;
    private EventLoop.@Nullable Timer deadline;
    private @Nullable Runnable onFreed;
    private @Nullable Status ending;
    private int drainRounds;

    /**
     * What the driver had confirmed at the last chore. Shared memory confirms at once, even to a dead peer, so a loop of
     * flushes would otherwise never make the progress call that looks at the lifeline.
     */
    private long confirmed;

    /** The cost of the frames that have arrived, and of those among them that were consumed, but not granted again. */
    private int arrived;

    private int consumed;

    private boolean closed;
    private boolean detached;
    private boolean freed;

    /**
     * Makes an unconnected one.
     *
     * @throws WeftException if the device is out of resources
     */
    PeerLane(Adapter adapter) {
        this.adapter = adapter;
        port = adapter.port;
        chore = port.new Chore(this::serve);
        outbox = new PacketOutbox(port, chore, this::onFailed);
        inbox = new Inbox(port, chore, this::onConsumed);
        token = adapter.add(this);
        try {
            // With a choice, this way is better: the driver need not guess which two endpoints belong together.
            if (port.capabilities.connectsToEndpoint()) {
                endpoint = port.driver.newEndpoint(outbox);
                ownEndpoint = endpoint.ownAddress();
            }
        } catch (WeftException failed) {
            abandon();
            throw failed;
        }
    }

    @Override
    public String name() {
        return port.site.name();
    }

    @Override
    public TransportAddress address() {
        return port.entry(0);
    }

    @Override
    public byte[] endpointAddress() {
        return new LaneAddress(token, port.capabilities.copyLimit(), ownEndpoint).toBytes();
    }

    @Override
    public void connect(TransportAddress peer, byte[] peerEndpoint) {
        LaneAddress other = LaneAddress.parse(peerEndpoint);
        if (detached) {
            throw new WeftException(Status.NOT_CONNECTED.withDetail("the lane has ended"));
        } else if (endpoint == null) {
            endpoint = port.driver.connect(peer.device(), peer.port(), outbox);
        } else {
            endpoint.connect(peer.device(), other.endpoint());
        }
        outbox.start(endpoint, other.token(), Math.min(other.packetLimit(), port.capabilities.copyLimit()));
        if (port.memory != null && peer.domain() != Port.NO_DOMAIN) {
            memory = new LaneMemory(port, port.memory, peer.domain(), endpoint, outbox);
        }
    }

    @Override
    public @Nullable RemoteMemory remoteMemory() {
        return memory;
    }

    @Override
    public void probe(long timeoutNanos) {
        outbox.probe();
        setDeadline(timeoutNanos, () -> {
            if (outbox.isProbing()) {
                end(UNANSWERED);
            }
        });
    }

    @Override
    public void bind(LaneEvents events) {
        inbox.bind(closed ? null : events);
    }

    @Override
    public int frameLimit() {
        return Packet.FRAME_LIMIT;
    }

    @Override
    public int fragmentLength() {
        return Math.min(Packet.FRAME_LIMIT, port.capabilities.copyLimit() - Packet.HEADER_LENGTH);
    }

    /** A rendezvous saves only the copy to the queue of unexpected messages. */
    @Override
    public long rendezvousThreshold() {
        return Packet.WINDOW;
    }

    @Override
    public long reserve(int frameId, int length) {
        return closed ? 0 : outbox.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return outbox.commit();
    }

    @Override
    public long position() {
        return outbox.position;
    }

    @Override
    public long released() {
        return outbox.released;
    }

    @Override
    public long confirmed() {
        return Math.min(confirmed, memory == null ? Long.MAX_VALUE : memory.reported());
    }

    @Override
    public void confirm() {
        outbox.confirm();
    }

    @Override
    public void resume() {
        inbox.resume();
    }

    @Override
    public void whenFreed(Runnable task) {
        if (detached) {
            task.run();
        } else {
            onFreed = task;
        }
    }

    @Override
    public void end(Status reason) {
        if (closed) {
            detach();
        } else if (ending == null) {
            ending = reason;
            drainRounds = DRAIN_ROUNDS;
            outbox.stop();
            chore.schedule();
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        inbox.bind(null);
        chore.schedule();
        if (memory != null && memory.close() && endpoint != null) {
            detach();
            endpoint.halt();
        } else if (outbox.isRunning()) {
            setDeadline(port.site.settings().get(Keys.CLOSE_TIMEOUT), this::detach);
            outbox.sendEnd();
        } else {
            detach();
        }
    }

    /** Tells whether a closed lane has frames that the peer's device has not confirmed, and asks for that. */
    boolean pursueDelivery() {
        if (!detached) {
            outbox.confirm();
        }
        return !detached && outbox.confirmed < outbox.position;
    }

    /** Closes without waiting for the peer. */
    void abandon() {
        close();
        detach();
    }

    void onPacket(long packet, int length) {
        int kind = Packet.kind(packet);
        if (detached) {
            return;
        } else if (kind == Packet.END) {
            endNow(Status.CONNECTION_RESET);
        } else if (kind == Packet.CREDIT) {
            if (!outbox.takeGrant()) {
                violate("gave back more credit than it was owed");
            }
        } else if (Packet.isFrame(kind)) {
            onPiece(kind, packet + Packet.HEADER_LENGTH, length - Packet.HEADER_LENGTH, Packet.hasMore(packet));
        } else if (kind != Packet.PROBE) {
            violate("sent a packet of kind " + kind);
        }
    }

    private void onPiece(int frameId, long data, int length, boolean more) {
        if (closed) {
            return;
        }
        int frameLength = inbox.unfinishedLength() + length;
        if (frameLength > Packet.FRAME_LIMIT || arrived + Packet.cost(frameLength) > Packet.WINDOW) {
            violate("sent a frame of " + frameLength + " bytes, with credit for " + (Packet.WINDOW - arrived));
            return;
        }
        arrived += more ? 0 : Packet.cost(frameLength);
        try {
            inbox.accept(frameId, data, length, more);
        } catch (WeftException noMemory) {
            endNow(noMemory.status());
        }
    }

    private void onConsumed(int length) {
        consumed += Packet.cost(length);
        if (consumed >= Packet.GRANT) {
            consumed -= Packet.GRANT;
            arrived -= Packet.GRANT;
            outbox.oweGrant();
            chore.schedule();
        }
    }

    /**
     * A device reports a dead peer as a timeout, a refused access as a reset, and what it drops after stopping as
     * cancelled, which no user has asked for.
     */
    private void onFailed(Status reason) {
        if (reason.equals(Status.CANCELLED)) {
            end(STOPPED);
        } else {
            end(memory != null && reason.equals(Status.CONNECTION_RESET) ? REFUSED : reason);
        }
    }

    private void violate(String deed) {
        endNow(Status.PROTOCOL_ERROR.withDetail("the peer " + deed));
    }

    private void endNow(Status reason) {
        end(reason);
        detach();
    }

    private void serve() {
        if (!closed) {
            inbox.deliver();
        }
        if (memory != null && !detached) {
            memory.report();
        }
        outbox.push();
        if (ending == null || detached || !port.resource.isSharedMemory()) {
            confirmed = outbox.confirmed;
        }
        LaneEvents events = inbox.events();
        if (outbox.takeNews() && events != null) {
            events.onWritable();
        }
        if (ending != null && !closed) {
            finish(ending);
        }
        if (closed && !freed) {
            inbox.free();
            if (detached) {
                freed = true;
                outbox.free();
                adapter.remove(this);
            }
        }
    }

    /** Reports the end, after all that the peer had sent. */
    private void finish(Status reason) {
        // The first round may have run the driver before the news came.
        if (!detached && (drainRounds-- == DRAIN_ROUNDS || (drainRounds > 0 && !port.isDrained()))) {
            chore.schedule();
            return;
        }
        detach();
        LaneEvents events = inbox.events();
        if (inbox.isEmpty() && events != null) {
            close();
            events.onClosed(reason);
        }
    }

    /** Gives up the endpoint and the lifeline. */
    private void detach() {
        if (detached) {
            return;
        }
        detached = true;
        outbox.stop();
        if (deadline != null) {
            deadline.cancel();
        }
        if (endpoint != null) {
            endpoint.retire();
        }
        if (onFreed != null) {
            onFreed.run();
        }
        chore.schedule();
    }

    private void setDeadline(long delayNanos, Runnable task) {
        if (deadline != null) {
            deadline.cancel();
        }
        deadline = port.site.poller().schedule(delayNanos, task);
    }
}
