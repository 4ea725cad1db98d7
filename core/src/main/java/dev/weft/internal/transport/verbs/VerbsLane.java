package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.PortAttributes;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.TransportAddress;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair. A frame is released once it is posted, and confirmed once the peer's device has acknowledged it. Its
 * endpoint address is a byte of flags, of which Weft sets none, and the pair's number in three bytes. A byte of
 * Weft's own flags follows if any of them is set.
 */
final class VerbsLane extends PairedLane {
    /** Native UCX's default segment size, which it assumes every peer to have. */
    static final int MESSAGE_LIMIT = 8256;

    /** A message also holds a header byte and, for a frame that only Weft knows, a trailing id. */
    private static final int FRAME_LIMIT = MESSAGE_LIMIT - 2;

    /** From about four frames on, an RDMA read from a region should be faster than two copies. */
    private static final int RENDEZVOUS_THRESHOLD = 32 * 1024;

    private static final int ENDPOINT_LENGTH = 4;

    /** The flag of a port whose InfiniBand packets need a global route header. Both ends must agree on that. */
    private static final int NEEDS_GLOBAL = 1;

    /** The flag of a side that lets its device do atomics on its regions. */
    private static final int DEVICE_ATOMICS = 2;

    /** Not all devices say when a stopped queue pair has taken its last buffer. */
    private static final long LAST_RECEIVE_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private enum State {
        UNCONNECTED,
        /** Connected, but without room until the peer's device has answered. */
        PROBING,
        OPEN,
        /** Closed by its user, while released frames are on their way. */
        LINGERING,
        /** The queue pair is in the error state, and the frames that had arrived are still being polled. */
        STOPPED,
        /** As {@link #STOPPED}, but the queue pair had to be destroyed early to make the device let go of a region. */
        DESTROYED,
        /** It has no share of the port's queues any more. Frames may still wait for a paused user. */
        FREED
    }

    final SendQueue queue;
    final MessageReceiver messageReceiver;
    /** Null if the lane uses the shared receive queue. */
    final @Nullable ReceiveQueue receiveQueue;

    private final WorkerPort port;
    private final QueuePair queuePair;
    private final Resources.Entry queuePairResource;
    private final int number;
    private final FlowControlWindow window = new FlowControlWindow();
    private State state = State.UNCONNECTED;
    private @Nullable LaneEvents events;
    private @Nullable VerbsRemoteMemory memory;
    private @Nullable Runnable whenFreed;
    private EventLoop.@Nullable Timer timeout;
    private Status endReason = Status.CONNECTION_RESET;
    private long stopMark;
    private boolean scheduled;

    private boolean peerIsWeft;
    private int peerFlags;
    private @Nullable DeviceAddress peerDevice;
    private long probeTimeoutNanos;

    /** Whether the queue pair may hold a buffer of the shared receive queue, which destroying it would lose. */
    private boolean mayHoldBuffer;

    /** The reserved message, or 0 if the reservation is an access to memory. */
    private long reservedMessage;

    private int reservedId;

    VerbsLane(WorkerPort port, QueuePair queuePair) {
        this.port = port;
        this.queuePair = queuePair;
        queuePairResource = port.loop.resources().add(queuePair::close);
        number = queuePair.number();
        queue = new SendQueue(this, port.sends, queuePair);
        messageReceiver = new MessageReceiver(this, window, port.backlogPool);
        receiveQueue = port.receives.lend(queuePair);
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
        int flags = (own.global() && !own.address().isRoce() ? NEEDS_GLOBAL : 0) | (deviceAtomics ? DEVICE_ATOMICS : 0);
        byte[] address = {0, (byte) number, (byte) (number >> 8), (byte) (number >> 16), (byte) flags};
        return flags == 0 ? Arrays.copyOf(address, ENDPOINT_LENGTH) : address;
    }

    /** A Weft peer's worker does the atomics unless it says otherwise, so that they are atomic towards other transports'. */
    boolean usesDeviceAtomics() {
        return port.usablePort.port().hasAtomics() && (!peerIsWeft || (peerFlags & DEVICE_ATOMICS) != 0);
    }

    @Override
    public void connect(TransportAddress peer, byte[] endpoint) {
        peerFlags = endpoint.length > ENDPOINT_LENGTH ? endpoint[ENDPOINT_LENGTH] : 0;
        connect(peer, endpoint, port.usablePort.port().global() || (peerFlags & NEEDS_GLOBAL) != 0);
    }

    /** Native UCX gives its GUID exactly if its packets have a global route header. */
    @Override
    public void connectToNative(TransportAddress peer, byte[] endpoint) {
        connect(peer, endpoint, VerbsTransport.device(peer).guid() != 0);
    }

    private void connect(TransportAddress peer, byte[] endpoint, boolean global) {
        if (endpoint.length < ENDPOINT_LENGTH || state != State.UNCONNECTED) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer's endpoint address is damaged or late"));
        }
        int peerNumber = (endpoint[1] & 0xFF) | (endpoint[2] & 0xFF) << 8 | (endpoint[3] & 0xFF) << 16;

        peerDevice = VerbsTransport.device(peer);
        queuePair.connect(peerDevice, peerNumber, global);
        mayHoldBuffer = receiveQueue == null;
        memory = new VerbsRemoteMemory(this, port.usablePort, peer.domain());
        state = State.OPEN;
        schedule();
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
        if (state == State.OPEN && events != null) {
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
        } else if (!isStopped()) {
            end(explain(CompletionErrors.explain(status, port.queues.describe(status))));
        } else if (status == WorkLayout.STATUS_REMOTE_ACCESS && endReason.equals(Status.CONNECTION_RESET)) {
            // The peer ends the lane on which it has refused an access, and that news may be read first.
            endReason = CompletionErrors.explain(status, port.queues.describe(status));
        }
    }

    void onStoppedByDevice() {
        port.sends.pollAll();
        if (!isStopped()) {
            end(explain(Status.CONNECTION_RESET.withDetail(
                    "the device has stopped the queue pair, as it does after refusing an access")));
        }
    }

    /** A link that is down may stop a queue pair before the port's event has been read. */
    private Status explain(Status failure) {
        return port.usablePort.isActive() ? failure : port.wentDown();
    }

    /** Takes the news that the stopped queue pair will complete no further receive. */
    void onLastReceive() {
        if (mayHoldBuffer) {
            mayHoldBuffer = false;
            onStoppedByDevice();
            cancelTimeout();
            stopMark = port.receives.mark();
            schedule();
        }
    }

    @Override
    public void end(Status why) {
        if (!isStopped()) {
            endReason = why;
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
            case UNCONNECTED, PROBING, STOPPED, DESTROYED, FREED -> abort();
        }
    }

    /** Stops the queue pair, and returns only when the device has let go of the user's regions. */
    private void abort() {
        end(Status.CANCELLED);
        if (state == State.STOPPED && !queue.drain()) {
            state = State.DESTROYED;
            destroy();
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
        queuePair.disableRemoteReads();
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
            case UNCONNECTED, PROBING, OPEN, LINGERING -> false;
            case STOPPED, DESTROYED, FREED -> true;
        };
    }

    private void stop() {
        state = State.STOPPED;
        cancelTimeout();
        port.sends.discard(queue);
        queuePair.stop();
        stopMark = port.receives.mark();
        if (mayHoldBuffer) {
            timeout = port.loop.schedule(LAST_RECEIVE_WAIT_NANOS, this::onLastReceive);
        }
        schedule();
        if (whenFreed != null) {
            whenFreed.run();
        }
    }

    /**
     * Frees a stopped lane and reports its end. Some devices drop a queue pair's completions when it is destroyed, so
     * this first waits until they have been polled. The report need not wait for the last receive buffer.
     */
    private void finishStopping() {
        if (state != State.FREED && !port.receives.hasPassed(stopMark)) {
            schedule();
            return;
        }
        if (state == State.STOPPED && mayHoldBuffer) {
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
        boolean hasQueuePair = state != State.DESTROYED;
        state = State.FREED;
        cancelTimeout();
        if (hasQueuePair) {
            destroy();
        }
        port.sends.pollAll();
        queue.retire();
        queue.releaseAll();
    }

    private void destroy() {
        port.sends.pollAll();
        queuePairResource.release();
        port.lanes.remove(number);
        port.events.forget(number);
        if (receiveQueue != null) {
            port.receives.takeBack(receiveQueue);
        }
    }

    private void cancelTimeout() {
        if (timeout != null) {
            timeout.cancel();
            timeout = null;
        }
    }
}
