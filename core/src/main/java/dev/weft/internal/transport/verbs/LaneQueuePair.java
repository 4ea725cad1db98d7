package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.SharedQueues;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One queue pair's life in a port's shared queues. It is stopped, emptied and only then destroyed, so that no buffer is lost. */
final class LaneQueuePair {
    /** Not all devices say when a stopped queue pair has taken its last buffer. */
    private static final long LAST_RECEIVE_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final QueuePair device;
    final int number;

    /** Null if it uses the shared receive queue. */
    private final @Nullable ReceiveQueue receiveQueue;

    private final WorkerPort port;
    private final VerbsLane lane;
    private final Resources.Entry resource;

    private boolean mayHoldBuffer;
    private boolean stopped;
    private boolean destroyed;
    private long stopMark;
    private EventLoop.@Nullable Timer lastReceiveTimeout;

    LaneQueuePair(WorkerPort port, VerbsLane lane) {
        this.port = port;
        this.lane = lane;
        port.receives.reserveLoan();
        device = port.queues.openQueuePair(SendQueue.DEPTH, port.usablePort.inlineLength());
        resource = port.loop.resources().add(device::close);
        number = device.number();
        receiveQueue = port.receives.lend(device);
        port.events.follow(number);
        port.lanes.put(number, lane);
    }

    void connect(DeviceAddress peer, int peerNumber, boolean global) {
        device.connect(peer, peerNumber, global);
        mayHoldBuffer = receiveQueue == null;
    }

    void stop() {
        if (!stopped) {
            stopped = true;
            device.stop();
            stopMark = port.receives.mark();
            if (mayHoldBuffer) {
                lastReceiveTimeout = port.loop.schedule(LAST_RECEIVE_WAIT_NANOS, this::onLastReceive);
            }
        }
    }

    /** Takes the news that the stopped queue pair will complete no further receive. */
    void onLastReceive() {
        if (mayHoldBuffer) {
            mayHoldBuffer = false;
            lane.onStoppedByDevice();
            cancelTimeout();
            stopMark = port.receives.mark();
            lane.schedule();
        }
    }

    /** Gives a buffer back to its own receive queue. */
    void repost(long request) {
        if (receiveQueue != null && !stopped) {
            receiveQueue.add(request);
            receiveQueue.post(SharedQueues.OWN_RECEIVES / 4);
        }
    }

    /** Tells whether all that had arrived before it stopped has been polled. Some devices drop the rest when it is destroyed. */
    boolean isPolled() {
        return port.receives.hasPassed(stopMark);
    }

    /** Tells whether it may hold a buffer of the shared receive queue, which destroying it would lose. */
    boolean mayHoldBuffer() {
        return mayHoldBuffer;
    }

    void destroy() {
        if (destroyed) {
            return;
        }
        destroyed = true;
        mayHoldBuffer = false;
        cancelTimeout();
        port.sends.pollAll();
        resource.release();
        port.lanes.remove(number);
        port.events.forget(number);
        if (receiveQueue != null) {
            port.receives.takeBack(receiveQueue);
        }
    }

    private void cancelTimeout() {
        if (lastReceiveTimeout != null) {
            lastReceiveTimeout.cancel();
            lastReceiveTimeout = null;
        }
    }
}
