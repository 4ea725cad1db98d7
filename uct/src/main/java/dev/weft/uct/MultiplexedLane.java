package dev.weft.uct;

import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;

/**
 * The lane on which all native peers' frames arrive, because libuct does not say who sent a message. It only receives.
 * If its user closes it because of one peer's bad frame, it is accepted again for the frames that follow.
 */
final class MultiplexedLane extends Lane {
    private final WorkerInterface workerInterface;
    private final WorkerInterface.Task task;
    private final FrameReceiver receiver;
    private boolean disposed;

    MultiplexedLane(WorkerInterface workerInterface) {
        this.workerInterface = workerInterface;
        task = workerInterface.new Task(this::progress);
        receiver = new FrameReceiver(workerInterface, task, _ -> {});
    }

    void accept(int frameId, long body, int length) {
        receiver.accept(frameId, body, length, false);
    }

    boolean hasBacklog() {
        return !receiver.isEmpty();
    }

    /** Closes it so that it is never accepted again. */
    void dispose() {
        disposed = true;
        close();
    }

    @Override
    public String name() {
        return workerInterface.context.name();
    }

    @Override
    public boolean isMultiplexed() {
        return true;
    }

    @Override
    public void bind(LaneEvents events) {
        receiver.bind(events);
    }

    @Override
    public int frameLimit() {
        return workerInterface.capabilities.copyLimit();
    }

    @Override
    public long rendezvousThreshold() {
        return Long.MAX_VALUE;
    }

    @Override
    public long reserve(int frameId, int length) {
        return 0;
    }

    @Override
    public boolean commit() {
        throw new IllegalStateException("nothing is reserved on a lane that only receives");
    }

    @Override
    public void resume() {
        receiver.resume();
    }

    @Override
    public void close() {
        receiver.bind(null);
        receiver.resume();
    }

    private void progress() {
        if (disposed) {
            receiver.free();
            return;
        }
        if (receiver.events() == null && hasBacklog()) {
            workerInterface.context.host().acceptor().accept(this);
        }
        receiver.deliverBacklog();
    }
}
