package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.PortAttributes;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.TransportAddress;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair. A frame is released once it is posted, and confirmed once the peer's device has acknowledged it.
 */
final class VerbsLane extends PairedLane {
    /** Native UCX's default segment size, which it assumes every peer to have. */
    static final int MESSAGE_LIMIT = 8256;

    /** A message also holds a header byte and, for a frame that only Weft knows, a trailing id. */
    private static final int FRAME_LIMIT = MESSAGE_LIMIT - 2;

    /** From about four frames on, an RDMA read from a region should be faster than two copies. */
    private static final int RENDEZVOUS_THRESHOLD = 32 * 1024;

    private enum State {
        UNCONNECTED,
        /** Connected, but without room until the peer's device has answered. */
        PROBING,
        OPEN,
        /** Without room, while a {@link Replacement} is under way. */
        REPLACING,
        /** Closed by its user, while released frames are on their way. */
        LINGERING,
        /** The queue pair is in the error state, and the frames that had arrived are still being polled. */
        STOPPED,

        /** It has no share of the port's queues any more. Frames may still wait for a paused user. */
        FREED
    }

    final SendQueue queue;
    final MessageReceiver messageReceiver;
    private final WorkerPort port;
    private LaneQueuePair queuePair;
    private final FlowControlWindow window = new FlowControlWindow();
    private State state = State.UNCONNECTED;
    private @Nullable LaneEvents events;
    private @Nullable VerbsRemoteMemory memory;
    private @Nullable Runnable whenFreed;
    private EventLoop.@Nullable Timer timeout;
    private Status endReason = Status.CONNECTION_RESET;

    private boolean scheduled;

    private boolean peerIsWeft;
    private boolean global;
    private @Nullable DeviceAddress peerDevice;
    private long probeTimeoutNanos;

    /** Null with a native peer. */
    private @Nullable Consumer<byte[]> outOfBand;

    private @Nullable Replacement replacement;

    /** The reserved message, or 0 if the reservation is an access to memory. */
    private long reservedMessage;

    private int reservedId;

    VerbsLane(WorkerPort port) {
        this.port = port;
        queuePair = new LaneQueuePair(port, this);
        queue = new SendQueue(
                this,
                port.sends,
                queuePair.device,
                port.usablePort.port().attributes().blamesExactly());
        messageReceiver = new MessageReceiver(this, window, port.backlogPool);
    }

    LaneQueuePair queuePair() {
        return queuePair;
    }

    @Override
    public String name() {
        return VerbsTransport.NAME;
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
        messageReceiver.bind(events);
    }

    @Override
    public TransportAddress address() {
        return VerbsTransport.entry(port.usablePort);
    }

    @Override
    public byte[] endpointAddress() {
        RdmaPort own = port.usablePort.port();
        boolean deviceAtomics = switch (port.deviceAtomics) {
            case NO -> false;
            case AUTO -> own.attributes().atomics() == PortAttributes.Atomics.PROCESSORS_TOO;
            case YES -> own.hasAtomics();
        };
        return new EndpointAddress(
                        queuePair.number, own.global() && !own.address().isRoce(), deviceAtomics, 0)
                .toBytes();
    }

    @Override
    public byte[] endpointAddressForNative() {
        return EndpointAddress.forNative(queuePair.number, port.flushWord());
    }

    @Override
    public void connect(TransportAddress peer, byte[] endpoint) {
        EndpointAddress address = EndpointAddress.parseWeft(endpoint);
        connect(peer, address, port.usablePort.port().global() || address.needsGlobal(), false);
    }

    /** Native UCX gives its GUID exactly if its packets have a global route header. */
    @Override
    public void connectToNative(TransportAddress peer, byte[] endpoint) {
        EndpointAddress address = EndpointAddress.parseNative(
                endpoint, VerbsTransport.device(peer).guid() != 0);
        connect(peer, address, address.needsGlobal(), true);
    }

    private void connect(TransportAddress peer, EndpointAddress endpoint, boolean global, boolean peerIsNative) {
        if (state != State.UNCONNECTED) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer's endpoint address is late"));
        }
        this.global = global;
        peerDevice = VerbsTransport.device(peer);
        connectQueuePair(endpoint.number());
        memory = new VerbsRemoteMemory(this, port.usablePort, peer.domain(), endpoint, peerIsNative);
        state = State.OPEN;
        schedule();
    }

    void connectQueuePair(int peerNumber) {
        queuePair.connect(Objects.requireNonNull(peerDevice), peerNumber, global);
    }

    /** Destroys the emptied queue pair, makes another, and returns its number. */
    int renewQueuePair() {
        queuePair.destroy();
        queuePair = new LaneQueuePair(port, this);
        return queuePair.number;
    }

    @Override
    public void probe(long timeoutNanos) {
        state = State.PROBING;
        probeTimeoutNanos = timeoutNanos;
        timeout = port.loop.schedule(port.failedProbes.shorten(timeoutNanos), () -> {
            port.sends.pollAll();
            if (!queue.hasAnswer()) {
                failProbe("it did not answer within WEFT_RDMA_PROBE_TIMEOUT");
            }
        });
        queue.probe();
    }

    private void failProbe(String why) {
        RdmaPort own = port.usablePort.port();
        port.failedProbes.onFailure(own, Objects.requireNonNull(peerDevice), probeTimeoutNanos);
        end(Status.UNREACHABLE.withDetail(own.name() + " does not reach the peer's device: " + why));
    }

    @Override
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {
        peerIsWeft = true;
    }

    @Override
    public int frameLimit() {
        return FRAME_LIMIT;
    }

    @Override
    public long rendezvousThreshold() {
        return RENDEZVOUS_THRESHOLD;
    }

    @Override
    public long reserve(int frameId, int length) {
        boolean escaped = frameId >= MessageReceiver.FIRST_PRIVATE_ID;
        reservedMessage = state == State.OPEN && window.isOpen()
                ? queue.reserve(WorkLayout.OPERATION_SEND, length + (escaped ? 2 : 1), null)
                : 0;
        if (reservedMessage == 0) {
            return 0;
        }
        reservedId = escaped ? 0 : frameId;
        if (escaped) {
            Memory.putByte(reservedMessage + 1 + length, frameId);
        }
        return reservedMessage + 1;
    }

    /** Returns whether an access to memory may be reserved. It needs no flow-control credit. */
    boolean beginAccess() {
        reservedMessage = 0;
        return state == State.OPEN;
    }

    @Override
    public boolean commit() {
        if (reservedMessage != 0) {
            Memory.putByte(reservedMessage, reservedId | window.onSend());
        }
        return queue.commit();
    }

    @Override
    public long position() {
        return queue.queued();
    }

    @Override
    public long released() {
        return queue.posted();
    }

    @Override
    public long confirmed() {
        return queue.confirmed();
    }

    @Override
    public void confirm() {
        if (state == State.OPEN) {
            queue.confirm();
        }
    }

    @Override
    public @Nullable RemoteMemory remoteMemory() {
        return memory;
    }

    @Override
    public void resume() {
        messageReceiver.resume();
        schedule();
    }

    /** Asks for a call of {@link #progress()}. */
    void schedule() {
        if (!scheduled) {
            scheduled = true;
            port.schedule(this);
        }
    }

    /** Sends and reports all that has become due. The user may close the lane from any event. */
    void progress() {
        scheduled = false;
        queue.retire();
        if (replacement != null) {
            advance(replacement, null);
        }
        if (state == State.PROBING && queue.hasAnswer()) {
            cancelTimeout();
            state = State.OPEN;
            port.failedProbes.onAnswer(port.usablePort.port(), Objects.requireNonNull(peerDevice));
        }
        messageReceiver.deliverBacklog();
        if (state == State.OPEN && window.owesPureGrant()) {
            sendPureGrant();
        }
        if (state != State.UNCONNECTED && !isStopped()) {
            queue.requestConfirmation();
        }
        if ((state == State.OPEN || state == State.REPLACING) && events != null) {
            events.onWritable();
        }
        if (state == State.LINGERING && queue.isIdle()) {
            stop();
        }
        if (isStopped()) {
            finishStopping();
        }
    }

    private void sendPureGrant() {
        long message = queue.reserve(WorkLayout.OPERATION_SEND, 1, null);
        if (message != 0) {
            Memory.putByte(message, FlowControlWindow.PURE_GRANT);
            window.onPureGrantSent();
            queue.commit();
        }
    }

    /** Takes the status of a completion that failed, after which the device has stopped the pair. */
    void onError(int status) {
        if (state == State.PROBING) {
            failProbe(port.queues.describe(status));
        } else if (status == WorkLayout.STATUS_REMOTE_ACCESS && beginReplacement()) {
            Objects.requireNonNull(replacement).onRefusal();
        } else if (status == WorkLayout.STATUS_FLUSHED && beginReplacement()) {
            schedule();
        } else if (!isStopped()) {
            end(explain(CompletionErrors.explain(status, port.queues.describe(status))));
        } else if (status == WorkLayout.STATUS_REMOTE_ACCESS && endReason.equals(Status.CONNECTION_RESET)) {
            // The peer ends the lane on which it has refused an access, and that news may be read first.
            endReason = CompletionErrors.explain(status, port.queues.describe(status));
        }
    }

    void onStoppedByDevice() {
        port.sends.pollAll();
        if (!isStopped() && !beginReplacement()) {
            end(explain(CompletionErrors.STOPPED));
        }
    }

    void onWriteRefused(long position) {
        if (events != null) {
            events.onWriteRefused(position, CompletionErrors.REFUSED);
        }
    }

    /** Returns whether the queue pair is being replaced, from now on or already. */
    private boolean beginReplacement() {
        if (state == State.OPEN && outOfBand != null && port.usablePort.isActive()) {
            state = State.REPLACING;
            replacement = new Replacement(this, port, outOfBand);
            queuePair.stop();
            queue.keepFailed();
            timeout = port.loop.schedule(port.replaceNanos, () -> end(CompletionErrors.STOPPED));
            schedule();
        }
        return state == State.REPLACING;
    }

    @Override
    public void useOutOfBand(Consumer<byte[]> sender) {
        outOfBand = sender;
    }

    @Override
    public void onOutOfBand(byte[] message) {
        port.sends.pollAll();
        if (beginReplacement()) {
            advance(Objects.requireNonNull(replacement), message);
        } else {
            end(CompletionErrors.STOPPED);
        }
    }

    private void advance(Replacement underWay, byte @Nullable [] message) {
        try {
            if (message != null && underWay.onMessage(message)) {
                cancelTimeout();
                replacement = null;
                state = State.OPEN;
                queue.replay(queuePair.device);
                schedule();
            } else {
                underWay.progress();
            }
        } catch (WeftException failed) {
            end(failed.status());
        }
    }

    /** A link that is down may stop a queue pair before the port's event has been read. */
    private Status explain(Status failure) {
        return port.usablePort.isActive() ? failure : port.wentDown();
    }

    @Override
    public void end(Status why) {
        if (!isStopped()) {
            boolean afterRefusal =
                    replacement != null && replacement.hasRefusal() && why.equals(Status.CONNECTION_RESET);
            endReason = afterRefusal
                    ? CompletionErrors.REFUSED.withDetail(CompletionErrors.REFUSED.detail() + "; " + why)
                    : why;
            stop();
        }
    }

    @Override
    public void whenFreed(Runnable task) {
        whenFreed = task;
    }

    @Override
    public void close() {
        events = null;
        messageReceiver.bind(null);
        queue.stopReporting();
        queue.flush();
        switch (state) {
            case OPEN -> {
                if (queue.isIdle() || queue.usesRegion()) {
                    abort();
                } else {
                    linger();
                }
            }
            case LINGERING -> {}
            case UNCONNECTED, PROBING, REPLACING, STOPPED, FREED -> abort();
        }
    }

    /** Stops the queue pair, and returns only when the device has let go of the user's regions. */
    private void abort() {
        end(Status.CANCELLED);
        if (state == State.STOPPED && !queue.drain()) {
            queuePair.destroy();
        }
        schedule();
    }

    /**
     * Lets the released frames arrive. Remote reads are disabled, because the rendezvous sends that failed with this
     * lane have given their buffers back to the user.
     */
    private void linger() {
        state = State.LINGERING;
        timeout = port.loop.schedule(port.lingerNanos, () -> end(Status.TIMED_OUT));
        queuePair.device.disableRemoteReads();
        // Closing the out-of-band connection would tell the peer too, but that needs more progress calls here.
        long endMark = peerIsWeft ? queue.reserve(WorkLayout.OPERATION_SEND, Short.BYTES, null) : 0;
        if (endMark != 0) {
            Memory.putShort(endMark, MessageReceiver.END);
            queue.commitSignalled();
        }
        queue.confirm();
    }

    boolean isLingering() {
        return state == State.LINGERING;
    }

    boolean isStopped() {
        return switch (state) {
            case UNCONNECTED, PROBING, OPEN, REPLACING, LINGERING -> false;
            case STOPPED, FREED -> true;
        };
    }

    private void stop() {
        state = State.STOPPED;
        replacement = null;
        cancelTimeout();
        port.sends.discard(queue);
        queuePair.stop();
        schedule();
        if (whenFreed != null) {
            whenFreed.run();
        }
    }

    /**
     * Frees a stopped lane and reports its end. The report need not wait for the last receive buffer.
     */
    private void finishStopping() {
        if (state != State.FREED && !queuePair.isPolled()) {
            schedule();
            return;
        }
        if (queuePair.mayHoldBuffer()) {
            port.sends.pollAll();
            queue.retire();
            if (queue.usesRegion()) {
                return;
            }
        } else {
            free();
        }
        LaneEvents user = events;
        if (user == null) {
            messageReceiver.clear();
        } else if (messageReceiver.isEmpty()) {
            close();
            user.onClosed(endReason);
        }
    }

    /** Frees a closed lane at once. */
    void discard() {
        end(Status.CANCELLED);
        free();
        messageReceiver.clear();
    }

    private void free() {
        if (state == State.FREED) {
            return;
        }

        state = State.FREED;
        cancelTimeout();
        queuePair.destroy();
        port.sends.pollAll();
        queue.retire();
        queue.releaseAll();
    }

    private void cancelTimeout() {
        if (timeout != null) {
            timeout.cancel();
            timeout = null;
        }
    }
}
