package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A libuct endpoint, which only sends. Its block of native memory holds one pending request, one completion for a flush
 * and one for its cancellation, each followed by the handle by which an upcall finds this object.
 */
public final class Endpoint {
    static final int COMPLETION_LENGTH = Layout.COMPLETION_SIZE + Long.BYTES;
    private static final int FLUSH_COMPLETION = Layout.PENDING_SIZE + Long.BYTES;
    private static final int CANCEL_COMPLETION = FLUSH_COMPLETION + COMPLETION_LENGTH;
    static final int BLOCK_SIZE = CANCEL_COMPLETION + COMPLETION_LENGTH;

    /** What an endpoint reports, perhaps from inside libuct. */
    public interface Events {
        /** Sends what was waiting. Returns false to keep its place in the pending queue. */
        boolean onPending();

        /** The flush has finished, perhaps before {@link #flush()} returns. */
        void onFlushed();

        /** A {@link Transfer} is done, perhaps before it has returned from starting. */
        void onTransferred();

        void onFailed(Status reason);
    }

    private enum State {
        OPEN,
        /** It has reported its failure. From here on it sends and reports nothing. */
        FAILED,
        /** Its owner has closed it, and the driver has not accepted the cancellation yet. */
        CLOSING,
        /** The driver has accepted the cancellation, and may still owe completions. */
        CANCELLED,
        DESTROYED
    }

    final Interface owner;
    final long address;

    private final BufferPool.Block memory;
    private final long block;
    private final int handle;
    private final int shortLimit;
    private final WeakReference<Events> events;
    private final List<Transfer> transfers = new ArrayList<>();
    private long message;
    private int messageLength;
    private int pendingCompletions;
    private State state = State.OPEN;
    private long closedNanos;
    private boolean fenceDue;

    Endpoint(Interface owner, long address, BufferPool.Block memory, Events events) {
        this.owner = owner;
        this.address = address;
        this.memory = memory;
        block = memory.address;
        this.events = new WeakReference<>(events);
        shortLimit = owner.capabilities().shortLimit();
        handle = Upcalls.ENDPOINTS.add(this);
        Memory.clear(block, BLOCK_SIZE);
        Memory.putLong(block, Upcalls.ON_PENDING);
        Memory.putInt(block + Layout.PENDING_SIZE, handle);
    }

    /** Returns what the peer's endpoint connects to. */
    public byte[] ownAddress() {
        try (Scratch bytes = Arguments.struct()) {
            owner.library.require("uct_ep_get_address", address, bytes.address());
            return Memory.getBytes(bytes.address(), owner.capabilities().endpointAddressLength());
        }
    }

    /**
     * Connects to a peer's endpoint.
     *
     * @throws WeftException if libuct refuses
     */
    public void connect(byte[] peerDevice, byte[] peerEndpoint) {
        try (Scratch device = Arguments.address(peerDevice);
                Scratch endpoint = Arguments.address(peerEndpoint)) {
            owner.library.require("uct_ep_connect_to_ep", address, device.address(), endpoint.address());
        }
    }

    /** Sends an active message, whose bytes the driver copies. Returns false if it had no resource, or has failed. */
    public boolean send(int id, long data, int length) {
        boolean sent = isReady() && sendNow(id, data, length);
        fenceDue &= !sent;
        return sent;
    }

    private boolean sendNow(int id, long data, int length) {
        Operations operations = owner.operations;
        if (length >= Long.BYTES && length <= shortLimit) {
            long header = Memory.getLong(data);
            long rest = data + Long.BYTES;
            return started(
                    (byte) Downcalls.call(operations.sendShort(), address, id, header, rest, length - Long.BYTES, 0));
        }
        return started((int)
                Downcalls.call(operations.sendCopy(), address, id, Upcalls.PACK, preparePack(data, length), 0, 0));
    }

    /**
     * Makes one more transfer. A put takes effect before all that is started or sent after it.
     *
     * @throws WeftException if there is no memory
     */
    public Transfer newTransfer() {
        transfers.add(new Transfer(this));
        return transfers.getLast();
    }

    /**
     * Starts a flush, of which only one may be in progress. Returns false if the driver had no resource, or has failed.
     */
    public boolean flush() {
        if (!isOpen()) {
            return false;
        }
        int status = flush(0, block + FLUSH_COMPLETION);
        if (status == Layout.OK) {
            events().onFlushed();
        }
        return started(status);
    }

    /** Joins the pending queue. Returns false if the driver can send after all, or has failed. */
    public boolean addPending() {
        if (!isOpen()) {
            return false;
        }
        int status = (byte) Downcalls.call(owner.operations.addPending(), address, block, 0);
        return status != Layout.BUSY && started(status);
    }

    /** Has the driver report a failure if the peer has gone. */
    public void checkPeer() {
        if (isOpen()) {
            started((byte) owner.library.call("uct_ep_check", address, 0, 0));
        }
    }

    /** Has it destroyed by a later progress, since a driver must not lose an endpoint in the middle of a callback. */
    public void close() {
        switch (state) {
            case OPEN, FAILED -> {
                state = State.CLOSING;
                closedNanos = System.nanoTime();
                owner.endpoints.destroyLater(this);
            }
            case CLOSING, CANCELLED, DESTROYED -> {}
        }
    }

    /**
     * Closes it, and waits until the device has let go of its transfers. It runs the driver, so no callback may call
     * it.
     */
    public void closeAndWait() {
        close();
        if (!owner.runUntil(() -> state == State.DESTROYED || cancel())) {
            destroy();
        }
    }

    /**
     * Purges the pending request, cancels what is in flight, and tells whether the driver has returned every
     * completion. A device gets the cancellation even if no completion is pending, since its unfinished messages hold
     * resources that all endpoints share.
     */
    boolean cancel() {
        if (state == State.CLOSING) {
            Downcalls.call(owner.operations.purgePending(), address, Upcalls.ON_PURGED, 0);
            if ((pendingCompletions == 0 && !owner.domain.isDevice())
                    || flush(Layout.FLUSH_CANCEL, block + CANCEL_COMPLETION) != Layout.NO_RESOURCE) {
                state = State.CANCELLED;
            }
        }
        if (state == State.CLOSING
                && owner.capabilities().connectsToEndpoint()
                && System.nanoTime() - closedNanos > Interface.CANCEL_TIMEOUT_NANOS) {
            // A full send queue cannot take the cancellation, and a peer that has stopped reading keeps it full. An
            // endpoint with a queue of its own is then destroyed anyway. One on a shared queue keeps trying, because
            // destroying it would leave that queue stuck for all.
            destroy();
        }
        return switch (state) {
            case OPEN, FAILED, CLOSING -> false;
            case CANCELLED, DESTROYED -> pendingCompletions == 0;
        };
    }

    void destroy() {
        if (state != State.DESTROYED) {
            state = State.DESTROYED;
            owner.endpoints.destroy(address);
        }
    }

    void free() {
        Upcalls.ENDPOINTS.remove(handle);
        transfers.forEach(Transfer::free);
        owner.buffers.give(memory);
    }

    /** Tells whether something may be started, after the fence that an earlier put needs on a device that reorders. */
    boolean isReady() {
        // It stays due until something has started, because an attempt that finds no resource may use it up.
        return isOpen() && (!fenceDue || started((byte) Downcalls.call(owner.operations.fence(), address, 0, 0)));
    }

    /** Returns the argument with which {@link Upcalls#PACK} copies these bytes. */
    long preparePack(long data, int length) {
        message = data;
        messageLength = length;
        return handle;
    }

    void prepare(long completion) {
        Memory.putLong(completion, Upcalls.ON_COMPLETED);
        Memory.putInt(completion + Layout.COMPLETION_COUNT, 1);
        Memory.putByte(completion + Layout.COMPLETION_STATUS, Layout.OK);
        Memory.putInt(completion + Layout.COMPLETION_SIZE, handle);
    }

    boolean onTransferStarted(int status, boolean put) {
        fenceDue = status >= 0 ? put : fenceDue;
        if (status == Layout.IN_PROGRESS) {
            pendingCompletions++;
        } else if (status == Layout.OK) {
            events().onTransferred();
        }
        return started(status);
    }

    int pack(long target) {
        Memory.copy(message, target, messageLength);
        return messageLength;
    }

    boolean onPending() {
        return !isOpen() || events().onPending() || !isOpen();
    }

    void onCompleted(long completion, int status) {
        pendingCompletions--;
        if (status != Layout.OK) {
            fail(status, "an operation failed");
        } else if (isOpen() && completion == block + FLUSH_COMPLETION) {
            events().onFlushed();
        } else if (isOpen()) {
            events().onTransferred();
        }
    }

    void fail(int status, String action) {
        if (isOpen()) {
            fail(owner.library.status(status, action));
        }
    }

    void fail(Status reason) {
        if (isOpen()) {
            state = State.FAILED;
            events().onFailed(reason);
        }
    }

    private boolean isOpen() {
        return state == State.OPEN;
    }

    /**
     * It is never null: only an open endpoint reports, and an unreachable worker's are closed before the driver runs.
     */
    private Events events() {
        return Objects.requireNonNull(events.get());
    }

    private int flush(int flags, long completion) {
        prepare(completion);
        int status = (byte) Downcalls.call(owner.operations.flush(), address, flags, completion);
        if (status == Layout.IN_PROGRESS) {
            pendingCompletions++;
        }
        return status;
    }

    /** Only "no resource" is worth another try. Any other error is the end of this endpoint, and of no other. */
    private boolean started(int status) {
        if (status < 0 && status != Layout.NO_RESOURCE) {
            fail(status, "cannot send");
        }
        return status >= 0;
    }
}
