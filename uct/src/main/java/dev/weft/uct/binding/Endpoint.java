package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A libuct endpoint, which only sends. It has one pending request, one completion for a flush and one for its
 * cancellation, each followed by its handle. Once it has failed or been retired, it sends and reports nothing.
 */
public final class Endpoint {
    static final int COMPLETION_ROOM = Layout.COMPLETION_SIZE + Long.BYTES;
    private static final int FLUSHED = Layout.PENDING_SIZE + Long.BYTES;
    private static final int CANCELLED = FLUSHED + COMPLETION_ROOM;
    static final int BLOCK_SIZE = CANCELLED + COMPLETION_ROOM;

    /** What an endpoint reports, perhaps from inside libuct. */
    public interface Events {
        /** Sends what was waiting. Returns false to keep its place in the pending queue. */
        boolean onTurn();

        /** The flush has finished, perhaps before {@link #flush()} returns. */
        void onFlushed();

        /** A {@link Transfer} is done, perhaps before it has returned from starting. */
        void onTransferred();

        void onFailed(Status reason);
    }

    final Interface owner;
    final long address;

    private final long block;
    private final int handle;
    private final int shortLimit;
    private final WeakReference<Events> events;
    private final List<Transfer> transfers = new ArrayList<>();
    private long message;
    private int messageLength;
    private int completionsOwed;
    private boolean silent;
    private boolean retired;
    private long retiredNanos;
    private boolean cancelled;
    private boolean destroyed;
    private boolean fenceDue;

    Endpoint(Interface owner, long address, long block, Events events) {
        this.owner = owner;
        this.address = address;
        this.block = block;
        this.events = new WeakReference<>(events);
        shortLimit = owner.capabilities().shortLimit();
        handle = Upcalls.ENDPOINTS.add(this);
        Memory.clear(block, BLOCK_SIZE);
        Memory.putLong(block, Upcalls.ON_TURN);
        Memory.putInt(block + Layout.PENDING_SIZE, handle);
    }

    /** Returns what the peer's endpoint connects to. */
    public byte[] ownAddress() {
        try (Scratch scratch = new Scratch()) {
            long bytes = scratch.room();
            owner.library.require("uct_ep_get_address", address, bytes);
            return Memory.getBytes(bytes, owner.capabilities().endpointAddressLength());
        }
    }

    /**
     * Connects to a peer's endpoint.
     *
     * @throws WeftException if libuct refuses
     */
    public void connect(byte[] peerDevice, byte[] peerEndpoint) {
        try (Scratch scratch = new Scratch()) {
            long device = scratch.address(peerDevice);
            owner.library.require("uct_ep_connect_to_ep", address, device, scratch.address(peerEndpoint));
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
                    (byte) Calls.call(operations.sendShort(), address, id, header, rest, length - Long.BYTES, 0));
        }
        return started((int) Calls.call(operations.sendCopy(), address, id, Upcalls.PACK, offer(data, length), 0, 0));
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

    /** Starts the only flush. Returns false if it had no resource, or has failed. */
    public boolean flush() {
        if (silent) {
            return false;
        }
        int status = flush(0, block + FLUSHED);
        if (status == Layout.OK) {
            events().onFlushed();
        }
        return started(status);
    }

    /** Joins the pending queue. Returns false if the driver can send after all, or has failed. */
    public boolean awaitTurn() {
        if (silent) {
            return false;
        }
        int status = (byte) Calls.call(owner.operations.addPending(), address, block, 0);
        return status != Layout.BUSY && started(status);
    }

    /** Has the driver report a failure if the peer has gone. */
    public void checkPeer() {
        if (!silent) {
            started((byte) owner.library.call("uct_ep_check", address, 0, 0));
        }
    }

    /** Has it destroyed by a later progress, since a driver must not lose an endpoint in the middle of a callback. */
    public void retire() {
        if (!retired) {
            retired = true;
            retiredNanos = System.nanoTime();
            silent = true;
            owner.retire(this);
        }
    }

    /** Retires it, and waits until the device has let go of its transfers. It runs the driver, so no callback may call it. */
    public void halt() {
        retire();
        if (!owner.runUntil(() -> destroyed || cancel())) {
            destroy();
        }
    }

    /**
     * Purges, cancels what is under way, and tells whether the driver has given back every completion. A device is told
     * even if none is owed, since its unfinished messages hold resources that all endpoints share.
     */
    boolean cancel() {
        if (!cancelled && !destroyed) {
            Calls.call(owner.operations.purgePending(), address, Upcalls.ON_PURGED, 0);
            cancelled = (completionsOwed == 0 && !owner.domain.isDevice())
                    || flush(Layout.FLUSH_CANCEL, block + CANCELLED) != Layout.NO_RESOURCE;
        }
        if (!cancelled
                && owner.capabilities().connectsToEndpoint()
                && System.nanoTime() - retiredNanos > Interface.PATIENCE_NANOS) {
            // A full queue takes no cancellation, and a peer that has stopped reading keeps it full. A queue that
            // endpoints share would be lost to all without its endpoint, so that kind goes on trying.
            destroy();
        }
        return (cancelled || destroyed) && completionsOwed == 0;
    }

    void destroy() {
        if (!destroyed) {
            destroyed = true;
            owner.destroy(address);
        }
    }

    void free() {
        Upcalls.ENDPOINTS.remove(handle);
        transfers.forEach(Transfer::free);
        Blocks.free(block);
    }

    /** Tells whether something may be started, after the fence that an earlier put needs on a device that reorders. */
    boolean isReady() {
        // It stays due until something has started, because an attempt that finds no resource may use it up.
        return !silent && (!fenceDue || started((byte) Calls.call(owner.operations.fence(), address, 0, 0)));
    }

    /** Returns the argument with which {@link Upcalls#PACK} copies these bytes. */
    long offer(long data, int length) {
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
            completionsOwed++;
        } else if (status == Layout.OK) {
            events().onTransferred();
        }
        return started(status);
    }

    int pack(long target) {
        Memory.copy(message, target, messageLength);
        return messageLength;
    }

    boolean onTurn() {
        return silent || events().onTurn() || silent;
    }

    void onCompleted(long completion, int status) {
        completionsOwed--;
        if (status != Layout.OK) {
            fail(status, "an operation failed");
        } else if (!silent && completion == block + FLUSHED) {
            events().onFlushed();
        } else if (!silent) {
            events().onTransferred();
        }
    }

    void fail(int status, String action) {
        if (!silent) {
            fail(owner.library.status(status, action));
        }
    }

    void fail(Status reason) {
        silent = true;
        events().onFailed(reason);
    }

    /** Only an endpoint that is not silent reports, and that of an unreachable worker is retired before the driver runs. */
    private Events events() {
        return Objects.requireNonNull(events.get());
    }

    private int flush(int flags, long completion) {
        prepare(completion);
        int status = (byte) Calls.call(owner.operations.flush(), address, flags, completion);
        if (status == Layout.IN_PROGRESS) {
            completionsOwed++;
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
