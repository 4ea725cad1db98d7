package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.os.Memory;

/**
 * A libuct endpoint, which only sends. It has one pending request, one completion for a flush and one for its
 * cancellation, each followed by its handle. Once it has failed or been retired, it sends and reports nothing.
 */
public final class Endpoint {
    private static final int FLUSHED = Layout.PENDING_SIZE + Long.BYTES;
    private static final int CANCELLED = FLUSHED + Layout.COMPLETION_SIZE + Long.BYTES;
    static final int BLOCK_SIZE = CANCELLED + Layout.COMPLETION_SIZE + Long.BYTES;

    /** What an endpoint reports, perhaps from inside libuct. */
    public interface Events {
        /** Sends what was waiting. Returns false to keep its place in the pending queue. */
        boolean onTurn();

        /** The flush has finished, perhaps before {@link #flush()} returns. */
        void onFlushed();

        void onFailed(Status reason);
    }

    final Interface owner;
    final long address;

    private final long block;
    private final int handle;
    private final int shortLimit;
    private final Events events;
    private long message;
    private int messageLength;
    private int completionsOwed;
    private boolean silent;
    private boolean retired;
    private boolean cancelled;

    Endpoint(Interface owner, long address, long block, Events events) {
        this.owner = owner;
        this.address = address;
        this.block = block;
        this.events = events;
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
        if (silent) {
            return false;
        }
        Interface.Operations operations = owner.operations;
        if (length >= Long.BYTES && length <= shortLimit) {
            long header = Memory.getLong(data);
            long rest = data + Long.BYTES;
            return started(
                    (byte) Calls.call(operations.sendShort(), address, id, header, rest, length - Long.BYTES, 0));
        }
        message = data;
        messageLength = length;
        return started((int) Calls.call(operations.sendCopy(), address, id, Upcalls.PACK, handle, 0, 0));
    }

    /** Starts the only flush. Returns false if it had no resource, or has failed. */
    public boolean flush() {
        if (silent) {
            return false;
        }
        int status = flush(0, block + FLUSHED);
        if (status == Layout.OK) {
            events.onFlushed();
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
            silent = true;
            owner.retire(this);
        }
    }

    /**
     * Purges, cancels a flush that is under way, and tells whether the driver has given back every completion. Messages
     * need no cancelling, since the driver has its own copies.
     */
    boolean cancel() {
        if (!cancelled) {
            Calls.call(owner.operations.purgePending(), address, Upcalls.ON_PURGED, 0);
            cancelled = completionsOwed == 0 || flush(Layout.FLUSH_CANCEL, block + CANCELLED) != Layout.NO_RESOURCE;
        }
        return completionsOwed == 0;
    }

    void destroy() {
        owner.library.call("uct_ep_destroy", address);
    }

    void free() {
        Upcalls.ENDPOINTS.remove(handle);
        Blocks.free(block);
    }

    int pack(long target) {
        Memory.copy(message, target, messageLength);
        return messageLength;
    }

    boolean onTurn() {
        return silent || events.onTurn() || silent;
    }

    void onCompleted(int status) {
        completionsOwed--;
        if (status != Layout.OK) {
            fail(status, "a flush failed");
        } else if (!silent) {
            events.onFlushed();
        }
    }

    void fail(int status, String action) {
        if (!silent) {
            silent = true;
            events.onFailed(owner.library.status(status, action));
        }
    }

    private int flush(int flags, long completion) {
        Memory.putLong(completion, Upcalls.ON_COMPLETED);
        Memory.putInt(completion + Layout.COMPLETION_COUNT, 1);
        Memory.putByte(completion + Layout.COMPLETION_STATUS, Layout.OK);
        Memory.putInt(completion + Layout.COMPLETION_SIZE, handle);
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
