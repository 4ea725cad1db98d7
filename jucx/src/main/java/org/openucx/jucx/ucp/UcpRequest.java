package org.openucx.jucx.ucp;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxNativeStruct;

/** One operation. Any thread may look at it. */
public class UcpRequest extends UcxNativeStruct {
    private static final int IN_PROGRESS = Status.IN_PROGRESS.code();
    private static final VarHandle STATE = stateHandle();

    /** What to cancel; guarded by the worker's lock. */
    @Nullable
    Request underWay;

    private @Nullable UcxCallback callback;
    private long received;
    private long tag;
    private long id;

    /** The status, whose release publishes the fields above. */
    @SuppressWarnings({"UnusedVariable", "FieldCanBeFinal"}) // used through the handle
    private int state = IN_PROGRESS;

    UcpRequest(@Nullable UcxCallback callback) {
        this.callback = callback;
    }

    /** Reports a receive that was only a copy. */
    static UcpRequest received(long length, Status status, @Nullable UcxCallback callback) {
        UcpRequest result = new UcpRequest(null);
        result.received = length;
        result.end(status);
        result.tell(callback, status);
        if (!status.isOk()) {
            throw Errors.of(status);
        }
        return result;
    }

    private static VarHandle stateHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(UcpRequest.class, "state", int.class);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError("UcpRequest has lost a field", impossible);
        }
    }

    /** Returns the length of what a completed receive took; if it was truncated, of the whole message. */
    public long getRecvSize() {
        return received;
    }

    /** Returns the tag of the message that a completed tagged receive took. */
    public long getSenderTag() {
        return tag;
    }

    /** Tells whether it has ended, well or not. */
    public boolean isCompleted() {
        return getStatus() != IN_PROGRESS;
    }

    /** Returns a {@code ucs_status_t}. */
    public int getStatus() {
        return (int) STATE.getAcquire(this);
    }

    /** Returns an id while the operation is under way, and null afterwards. */
    @Override
    public synchronized @Nullable Long getNativeId() {
        if (isCompleted()) {
            return null;
        }
        // Few callers ask, and a shared counter would slow every operation.
        id = id == 0 ? Ids.next() : id;
        return id;
    }

    /** Copies the outcome before the callback runs, which may give the same Weft request to another operation. */
    void finish(Request done) {
        UcxCallback listener = callback;
        tell(listener, record(done));
    }

    private void tell(@Nullable UcxCallback listener, Status status) {
        if (listener == null) {
            return;
        }
        if (status.isOk()) {
            listener.onSuccess(this);
        } else {
            listener.onError(status.code(), Errors.text(status.code()));
        }
    }

    Status record(Request done) {
        OperationKind kind = done.kind();
        if (kind == OperationKind.RECEIVE
                || kind == OperationKind.STREAM_RECEIVE
                || kind == OperationKind.ACTIVE_RECEIVE) {
            received = done.length() + done.overflow();
            tag = done.tag();
        }
        Status status = done.status();
        end(status);
        return status;
    }

    void end(Status status) {
        underWay = null;
        callback = null;
        STATE.setRelease(this, status.code());
    }
}
