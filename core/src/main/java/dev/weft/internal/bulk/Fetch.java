package dev.weft.internal.bulk;

import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Transfer;
import dev.weft.internal.transport.RemoteMemory;

/** A transfer that gets a known number of a peer's bytes into a user's buffer: a rendezvous receive, or a get. */
public abstract class Fetch extends Transfer implements Refusable, RemoteMemory.Callback {
    BulkPath path = FramePath.INSTANCE;
    long expected;

    /** The bytes for which RDMA reads have been posted. */
    long requested;

    long remoteAddress;
    long key;

    /** The id of the peer's send. */
    long senderId;

    private boolean refused;

    protected Fetch(DefaultRequest request) {
        super(request);
    }

    /** Sets how many bytes are to be placed. */
    public final void expect(long length) {
        expected = length;
        requested = 0;
        refused = false;
    }

    public final long expected() {
        return expected;
    }

    protected final void setSenderId(long senderId) {
        this.senderId = senderId;
    }

    public final long senderId() {
        return senderId;
    }

    /** Sets how the bytes are got, and for a path other than frames, where they are. */
    public final void setSource(BulkPath path, long remoteAddress, long key) {
        if (this.path != path) {
            this.path = path;
        }
        this.remoteAddress = remoteAddress;
        this.key = key;
    }

    public final BulkPath path() {
        return path;
    }

    /** Returns the id of the frames that bring its bytes. */
    protected abstract int dataFrameId();

    /** Goes on once the last byte has been placed. */
    protected abstract void onFetched(Session session);

    @Override
    public final void onAccessed(long data, int length) {
        if (data == 0) {
            onPlaced(session(), length);
        } else {
            place(session(), data, length);
        }
    }

    @Override
    public final void onAccessRefused(Status reason, int length) {
        recordError(reason);
        refused = true;
        onPlaced(session(), length);
    }

    /** Tells whether the peer's device has refused one of its reads. */
    public final boolean wasRefused() {
        return refused;
    }

    /** Copies the next bytes. The peer cannot be stopped, so an unusable buffer fails the fetch only after the last. */
    final void place(Session session, long source, int count) {
        if (!payload.write(transferred(), source, count)) {
            recordError(Payload.UNUSABLE);
        }
        onPlaced(session, count);
    }

    final void onPlaced(Session session, int count) {
        addTransferred(count);
        session.traffic.countBytesFetched(count);
        session.traffic.countBytesReceived(count);
        if (transferred() >= expected) {
            onFetched(session);
        }
    }

    @Override
    public void complete() {
        // A finished request must not keep a lane, and through it a session, reachable.
        if (path != FramePath.INSTANCE) {
            path = FramePath.INSTANCE;
        }
        super.complete();
    }
}
