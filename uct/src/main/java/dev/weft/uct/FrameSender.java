package dev.weft.uct;

import dev.weft.Status;
import dev.weft.internal.memory.BufferPool;
import dev.weft.uct.binding.Endpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a lane. It holds at most one frame. When the driver has no resource, it adds one request to the
 * driver's pending queue, and has no room until that is dispatched. So nothing overtakes, and each dispatch sends one
 * frame: lanes that share something scarce, such as DC initiators, get it in rotation.
 */
abstract class FrameSender implements Endpoint.Events {
    /**
     * If the driver refuses both the send and the pending request this often, it is asked again in the next progress.
     */
    private static final int ATTEMPTS = 3;

    long position;
    long released;
    long confirmed;

    /** The frame's body. Before it is room for a control packet, and for the frame's own packet header. */
    final long body;

    protected int frameId;
    protected int length;

    private final WorkerInterface workerInterface;
    private final WorkerInterface.Task task;
    private final Consumer<Status> onFailure;
    private final BufferPool.Block memory;
    private @Nullable Endpoint endpoint;
    private long flushTarget;
    private boolean queued;
    private boolean flushWanted;
    private boolean flushing;
    private boolean writable;

    /** The task has to call {@link #push()} and {@link #takeWritable()}. */
    FrameSender(
            WorkerInterface workerInterface, int frameLimit, WorkerInterface.Task task, Consumer<Status> onFailure) {
        this.workerInterface = workerInterface;
        this.task = task;
        this.onFailure = onFailure;
        memory = workerInterface.buffers.take(2 * Packet.HEADER_LENGTH + frameLimit);
        body = memory.address + 2 * Packet.HEADER_LENGTH;
    }

    /** Sends what remains of the committed frame, and returns false if some still does. */
    protected abstract boolean sendFrame(Endpoint target);

    /** Sends the control packets that are due, and returns false if some still are. */
    protected boolean sendControlPackets(Endpoint target) {
        return true;
    }

    final void start(Endpoint connected) {
        endpoint = connected;
        signalWritable();
    }

    /** Sends nothing more. The pending request is purged when the endpoint is closed. */
    final void stop() {
        endpoint = null;
        setQueued(false);
        setFlushing(false);
    }

    final boolean isRunning() {
        return endpoint != null;
    }

    boolean hasRoom() {
        return endpoint != null && !queued && released == position;
    }

    long reserve(int id, int bodyLength) {
        if (!hasRoom()) {
            return 0;
        }
        frameId = id;
        length = bodyLength;
        return body;
    }

    boolean commit() {
        position++;
        push();
        return released == position;
    }

    final void confirm() {
        if (confirmed < position) {
            flush();
        }
    }

    final void flush() {
        flushWanted = true;
        push();
    }

    /** Sends what is due, or joins the driver's pending queue. */
    final void push() {
        for (int attempt = 0; !queued && !sendAll(); attempt++) {
            if (attempt == ATTEMPTS) {
                signalWritable();
                return;
            }
            setQueued(endpoint != null && endpoint.addPending());
        }
    }

    /** Returns whether the lane's user is to be told that it is writable, and clears that. */
    final boolean takeWritable() {
        boolean due = writable;
        writable = false;
        return due;
    }

    final void signalWritable() {
        writable = true;
        task.schedule();
    }

    final void free() {
        workerInterface.buffers.give(memory);
    }

    @Override
    public final boolean onPending() {
        if (!sendAll()) {
            return false;
        }
        setQueued(false);
        signalWritable();
        return true;
    }

    @Override
    public void onFlushed() {
        setFlushing(false);
        confirmed = flushTarget;
        signalWritable();
    }

    @Override
    public final void onTransferred() {
        task.schedule();
    }

    @Override
    public final void onFailed(Status reason) {
        stop();
        onFailure.accept(reason);
    }

    private boolean sendAll() {
        Endpoint target = endpoint;
        if (target == null) {
            return true;
        }
        if (released < position) {
            if (!sendFrame(target)) {
                return false;
            }
            released = position;
        }
        if (!sendControlPackets(target)) {
            return false;
        }
        if (flushWanted && !flushing) {
            flushTarget = released;
            setFlushing(true);
            flushWanted = !target.flush();
            if (flushWanted) {
                setFlushing(false);
                return false;
            }
        }
        return true;
    }

    private void setQueued(boolean now) {
        workerInterface.waiting += Boolean.compare(now, queued);
        queued = now;
    }

    private void setFlushing(boolean now) {
        workerInterface.waiting += Boolean.compare(now, flushing);
        flushing = now;
    }
}
