package dev.weft.uct;

import dev.weft.Status;
import dev.weft.internal.io.Resources;
import dev.weft.uct.binding.Blocks;
import dev.weft.uct.binding.Endpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a lane. It holds at most one frame. When the driver has no resource, it takes one place in the
 * driver's pending queue and has no room until its turn. So nothing overtakes, and a turn is one frame: lanes that share
 * something scarce, such as DC initiators, get it in rotation.
 */
abstract class Outbox implements Endpoint.Events {
    /** A driver that refuses both the send and the queue this often is asked again in the next progress. */
    private static final int ATTEMPTS = 3;

    long position;
    long released;
    long confirmed;

    /** The frame's body, after room for a signal and for a packet's header. */
    final long body;

    protected int frameId;
    protected int length;

    private final Port port;
    private final Port.Chore chore;
    private final Consumer<Status> onFailure;
    private final Resources.Entry memory;
    private @Nullable Endpoint endpoint;
    private long flushTarget;
    private boolean queued;
    private boolean flushWanted;
    private boolean flushing;
    private boolean news;

    /** The chore has to call {@link #push()} and {@link #takeNews()}. */
    Outbox(Port port, int frameLimit, Port.Chore chore, Consumer<Status> onFailure) {
        this.port = port;
        this.chore = chore;
        this.onFailure = onFailure;
        long block = Blocks.allocate(2 * Packet.HEADER_LENGTH + frameLimit);
        memory = port.own(block);
        body = block + 2 * Packet.HEADER_LENGTH;
    }

    /** Sends what remains of the committed frame, and returns false if some still does. */
    protected abstract boolean sendFrame(Endpoint through);

    /** Sends whatever is due besides frames, and returns false if some still is. */
    protected boolean sendSignals(Endpoint through) {
        return true;
    }

    final void start(Endpoint connected) {
        endpoint = connected;
        announce();
    }

    /** Sends nothing more. The endpoint's place in the pending queue goes when it is retired. */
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

    /** Sends what is due, or queues for a turn. */
    final void push() {
        for (int attempt = 0; !queued && !sendAll(); attempt++) {
            if (attempt == ATTEMPTS) {
                announce();
                return;
            }
            setQueued(endpoint != null && endpoint.awaitTurn());
        }
    }

    /** Tells, once, whether the lane's user should hear that it is writable. */
    final boolean takeNews() {
        boolean had = news;
        news = false;
        return had;
    }

    final void announce() {
        news = true;
        chore.schedule();
    }

    final void free() {
        memory.release();
    }

    @Override
    public final boolean onTurn() {
        if (!sendAll()) {
            return false;
        }
        setQueued(false);
        announce();
        return true;
    }

    @Override
    public void onFlushed() {
        setFlushing(false);
        confirmed = flushTarget;
        announce();
    }

    @Override
    public final void onTransferred() {
        chore.schedule();
    }

    @Override
    public final void onFailed(Status reason) {
        stop();
        onFailure.accept(reason);
    }

    private boolean sendAll() {
        Endpoint through = endpoint;
        if (through == null) {
            return true;
        }
        if (released < position) {
            if (!sendFrame(through)) {
                return false;
            }
            released = position;
        }
        if (!sendSignals(through)) {
            return false;
        }
        if (flushWanted && !flushing) {
            flushTarget = released;
            setFlushing(true);
            flushWanted = !through.flush();
            if (flushWanted) {
                setFlushing(false);
                return false;
            }
        }
        return true;
    }

    private void setQueued(boolean now) {
        port.waiting += Boolean.compare(now, queued);
        queued = now;
    }

    private void setFlushing(boolean now) {
        port.waiting += Boolean.compare(now, flushing);
        flushing = now;
    }
}
