package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Endpoint;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lane that only sends, to a native peer's interface. It has no out-of-band connection, so it has the driver check
 * every second that the peer is alive.
 */
final class NativeLane extends Lane {
    private static final long CHECK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private enum State {
        OPEN,
        /** Its next task frees it. */
        CLOSED,
        FREED
    }

    private final WorkerInterface workerInterface;
    private final WorkerInterface.Task task;
    private final FrameSender sender;
    private final Endpoint endpoint;
    private final EventLoop.Timer checkTimer;
    private final Consumer<NativeLane> onFreed;
    private @Nullable LaneEvents events;
    private @Nullable Status failure;
    private State state = State.OPEN;

    /**
     * Connects one.
     *
     * @throws WeftException if libuct refuses
     */
    NativeLane(WorkerInterface workerInterface, TransportAddress peer, Consumer<NativeLane> onFreed) {
        this.workerInterface = workerInterface;
        this.onFreed = onFreed;
        task = workerInterface.new Task(this::progress);
        sender = new FrameSender(workerInterface, workerInterface.capabilities.copyLimit(), task, this::fail) {
            @Override
            protected boolean sendFrame(Endpoint target) {
                return target.send(frameId, body, length);
            }
        };
        try {
            endpoint = workerInterface.driver.connect(peer.device(), peer.port(), sender);
        } catch (WeftException refused) {
            sender.free();
            throw refused;
        }
        sender.start(endpoint);
        checkTimer = workerInterface.context.loop().newTimer(this::checkPeer);
        if (workerInterface.capabilities.checksPeers()) {
            checkPeer();
        }
    }

    @Override
    public String name() {
        return workerInterface.context.name();
    }

    @Override
    public void bind(LaneEvents newEvents) {
        events = newEvents;
    }

    @Override
    public int frameLimit() {
        return workerInterface.capabilities.copyLimit();
    }

    @Override
    public long rendezvousThreshold() {
        return CreditWindow.SIZE;
    }

    @Override
    public long reserve(int frameId, int length) {
        return sender.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return sender.commit();
    }

    @Override
    public long position() {
        return sender.position;
    }

    @Override
    public long released() {
        return sender.released;
    }

    /** A released frame is in the peer's memory already. */
    @Override
    public long confirmed() {
        return released();
    }

    @Override
    public void resume() {}

    @Override
    public void close() {
        if (state == State.OPEN) {
            state = State.CLOSED;
        }
        checkTimer.cancel();
        sender.stop();
        endpoint.close();
        task.schedule();
    }

    private void checkPeer() {
        checkTimer.start(CHECK_INTERVAL_NANOS);
        endpoint.checkPeer();
    }

    private void fail(Status reason) {
        failure = reason;
        task.schedule();
    }

    private void progress() {
        sender.push();
        if (sender.takeWritable() && state == State.OPEN && events != null) {
            events.onWritable();
        }
        if (failure != null && state == State.OPEN && events != null) {
            close();
            events.onClosed(failure);
        }
        if (state == State.CLOSED) {
            state = State.FREED;
            sender.free();
            onFreed.accept(this);
        }
    }
}
