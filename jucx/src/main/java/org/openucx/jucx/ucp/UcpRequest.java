package org.openucx.jucx.ucp;

import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxNativeStruct;

/** The state of one operation. Any thread may read it. */
public class UcpRequest extends UcxNativeStruct {
    private static final int IN_PROGRESS = Status.IN_PROGRESS.code();
    private static final VarHandle STATE = stateHandle();

    /** The Weft request to cancel, while the operation is in progress. The worker's lock guards it. */
    @Nullable
    Request pendingRequest;

    private @Nullable UcxCallback callback;
    private long received;
    private long tag;
    private long id;

    /** The status code. It is written with release semantics, which publishes the fields above. */
    @SuppressWarnings({"UnusedVariable", "FieldCanBeFinal"}) // used through the handle
    private int state = IN_PROGRESS;

    UcpRequest(@Nullable UcxCallback callback) {
        this.callback = callback;
    }

    /** Returns a completed receive, for data that had already arrived and was only copied. */
    static UcpRequest received(long length, Status status, @Nullable UcxCallback callback) {
        UcpRequest result = new UcpRequest(null);
        result.received = length;
        result.end(status);
        result.invokeCallback(callback, status);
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

    /** Returns how many bytes a completed receive got. If it was truncated, returns the length of the whole message. */
    public long getRecvSize() {
        return received;
    }

    /** Returns the tag of the message that a completed tagged receive took. */
    public long getSenderTag() {
        return tag;
    }

    /** Tells whether the operation has completed, successfully or not. */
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
        // The id is assigned lazily, because few callers ask and the shared counter would slow every operation.
        id = id == 0 ? Ids.next() : id;
        return id;
    }

    /** Copies the outcome and then runs the callback, which may reuse the Weft request for another operation. */
    void finish(Request done) {
        UcxCallback target = callback;
        invokeCallback(target, record(done));
    }

    private void invokeCallback(@Nullable UcxCallback target, Status status) {
        if (target == null) {
            return;
        }
        if (status.isOk()) {
            target.onSuccess(this);
        } else {
            target.onError(status.code(), Errors.text(status));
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
        pendingRequest = null;
        callback = null;
        STATE.setRelease(this, status.code());
    }
}
