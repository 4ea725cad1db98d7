package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.EpollKey;
import dev.weft.internal.io.rdma.PinnedBuffers;
import dev.weft.internal.io.rdma.QueuePair;
import dev.weft.internal.io.rdma.RdmaDevice;
import dev.weft.internal.io.rdma.SharedDevice;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.util.LongMap;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One worker's use of one port: the queues and pinned buffers that all its lanes share. */
final class WorkerPort {
    /** How long closing waits for released frames, which a device that works delivers in microseconds. */
    private static final long CLOSE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    final UsablePort usablePort;
    final EpollEventLoop loop;
    final long lingerNanos;

    /** By queue pair number, which each completion carries. No peer chooses those, so the seed need not be secret. */
    final LongMap<VerbsLane> lanes = new LongMap<>(0);

    /** Holds the messages of paused lanes. */
    final BufferPool backlogPool = new BufferPool();

    final SharedQueues queues;
    final SendPool sends;
    final ReceivePool receives;

    /** The lanes that have something to do or to report. */
    private final ArrayDeque<VerbsLane> scheduledLanes = new ArrayDeque<>();

    /** What to release on closing, newest first. */
    private final ArrayDeque<Resources.Entry> cleanups = new ArrayDeque<>();

    private final EpollKey watch;
    private boolean armed;

    WorkerPort(Settings settings, UsablePort usablePort, EpollEventLoop loop) {
        this.usablePort = usablePort;
        this.loop = loop;
        lingerNanos = settings.get(Keys.CLOSE_TIMEOUT);
        int sendCount = settings.get(VerbsKeys.SEND_BUFFERS).intValue();
        int receiveCount = settings.get(VerbsKeys.RECEIVE_BUFFERS).intValue();
        SharedDevice sharedDevice = usablePort.domain().device;
        RdmaDevice device = sharedDevice.acquire();
        addCleanup(sharedDevice::release);
        addCleanup(backlogPool::close);
        try {
            PinnedBuffers outgoing = new PinnedBuffers(sharedDevice, sendCount, VerbsLane.MESSAGE_LIMIT);
            addCleanup(outgoing::close);
            PinnedBuffers incoming = new PinnedBuffers(sharedDevice, receiveCount, VerbsLane.MESSAGE_LIMIT);
            addCleanup(incoming::close);
            queues = device.openQueues(usablePort.port(), SendPool.COMPLETION_ENTRIES, receiveCount);
            addCleanup(queues::close);
            sends = new SendPool(queues, lanes, outgoing, sendCount);
            addCleanup(sends.memory::close);
            receives = new ReceivePool(queues, lanes, incoming, receiveCount);
            addCleanup(receives.memory::close);
            watch = loop.watch(queues.descriptor(), EpollEventLoop.READABLE, _ -> onEvent());
        } catch (WeftException failure) {
            cleanups.forEach(Resources.Entry::release);
            throw failure;
        }
    }

    private void addCleanup(Runnable release) {
        cleanups.push(loop.resources().add(release));
    }

    VerbsLane openLane() {
        QueuePair queuePair = queues.openQueuePair(SendQueue.DEPTH, SendPool.INLINE_LENGTH);
        VerbsLane lane = new VerbsLane(this, queuePair);
        lanes.put(queuePair.number(), lane);
        return lane;
    }

    void schedule(VerbsLane lane) {
        scheduledLanes.add(lane);
    }

    int progress() {
        sends.post();
        int work = receives.deliver() + sends.poll() + scheduledLanes.size();
        for (int count = scheduledLanes.size(); count > 0; count--) {
            scheduledLanes.remove().progress();
        }
        sends.wakeWaiters();
        return work;
    }

    boolean arm() {
        if (!armed) {
            armed = true;
            queues.requestEvents();
        }
        // What completed before the request raises no event.
        return !sends.isHolding() && sends.poll() == 0 && !receives.fetch() && scheduledLanes.isEmpty();
    }

    private void onEvent() {
        armed = false;
        queues.clearEvents();
    }

    void close() {
        List<VerbsLane> open = lanes.values();
        open.forEach(VerbsLane::close);
        long start = System.nanoTime();
        while (open.stream().anyMatch(VerbsLane::isLingering) && System.nanoTime() - start < CLOSE_WAIT_NANOS) {
            if (progress() == 0) {
                loop.relax();
            }
        }
        open.forEach(VerbsLane::discard);
        watch.forget();
        cleanups.forEach(Resources.Entry::release);
    }
}
