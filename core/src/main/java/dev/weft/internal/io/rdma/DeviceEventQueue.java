package dev.weft.internal.io.rdma;

import dev.weft.WeftException;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Signal;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The asynchronous events that concern one worker's use of one port. All workers of a context watch the device's one
 * descriptor, and whichever reads an event hands it to the queues that it concerns. This refers to no worker, so that a
 * forgotten one can be collected.
 */
public final class DeviceEventQueue {
    private final SharedDevice device;
    private final int port;
    private final int deviceDescriptor;
    private final Signal signal;
    private final Set<Integer> queuePairs = new HashSet<>();

    /** A set, so that the events of a worker that makes no progress stay bounded. */
    private final SequencedSet<DeviceEvent> events = new LinkedHashSet<>();

    /** Subscribes to a device that the caller keeps open. */
    public DeviceEventQueue(SharedDevice device, RdmaDevice open, int port) {
        this.device = device;
        this.port = port;
        signal = Signal.event();
        // One epoll set cannot watch a descriptor twice, as a worker with two ports of a device would.
        deviceDescriptor = Descriptors.duplicate(open.eventDescriptor());
        if (deviceDescriptor < 0) {
            signal.close();
            throw new WeftException(Errno.status("cannot watch the device's events", deviceDescriptor));
        }
        device.subscribe(this);
    }

    /** Returns the descriptor that is readable while {@link SharedDevice#distributeEvents} has something to do. */
    public int deviceDescriptor() {
        return deviceDescriptor;
    }

    /** Returns the descriptor that is readable until {@link #take} has returned null. */
    public int descriptor() {
        return signal.descriptor();
    }

    public synchronized void follow(int queuePair) {
        queuePairs.add(queuePair);
    }

    /** Also drops the pair's events, since the device may give its number to another. */
    public void forget(int queuePair) {
        // Another worker may have read one of its events, and holds this lock until it has handed that over.
        synchronized (device) {
            remove(queuePair);
        }
    }

    private synchronized void remove(int queuePair) {
        queuePairs.remove(queuePair);
        events.remove(new DeviceEvent(DeviceEvent.Kind.LAST_RECEIVE, queuePair));
        events.remove(new DeviceEvent(DeviceEvent.Kind.QUEUE_PAIR_FAILED, queuePair));
    }

    synchronized void offer(DeviceEvent event) {
        boolean concerned = switch (event.kind()) {
            case LAST_RECEIVE, QUEUE_PAIR_FAILED -> queuePairs.contains(event.subject());
            case PORT_DOWN -> event.subject() == port;
            case DEVICE_FAILED -> true;
        };
        if (concerned && events.add(event)) {
            signal.raise();
        }
    }

    public synchronized @Nullable DeviceEvent take() {
        if (events.isEmpty()) {
            signal.clear();
            return null;
        }
        return events.removeFirst();
    }

    public void close() {
        device.unsubscribe(this);
        Descriptors.close(deviceDescriptor);
        signal.close();
    }
}
