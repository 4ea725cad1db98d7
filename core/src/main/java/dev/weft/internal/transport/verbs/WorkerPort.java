package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.transport.verbs.VerbsDevices.Usable;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One worker's use of one port: the queues and pinned buffers that all its lanes share. */
final class WorkerPort {
    /** How long closing waits for released frames, which a device that works delivers in microseconds. */
    private static final long LAST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Usable place;
    final EpollEventLoop poller;
    final long lingerNanos;
    final LaneTable lanes = new LaneTable();
    final Hardware.Queues queues;
    final SendPool sends;
    final ReceiveRing receives;

    /** The lanes that have something to do or to report. */
    private final ArrayDeque<VerbsLane> due = new ArrayDeque<>();

    /** What to free, last first. */
    private final ArrayDeque<Resources.Entry> cleanups = new ArrayDeque<>();

    private final Watch watch;
    private boolean armed;

    WorkerPort(Settings settings, Usable place, EpollEventLoop poller) {
        this.place = place;
        this.poller = poller;
        lingerNanos = settings.get(Keys.CLOSE_TIMEOUT);
        int sendCount = settings.get(VerbsKeys.SEND_BUFFERS).intValue();
        int receiveCount = settings.get(VerbsKeys.RECEIVE_BUFFERS).intValue();
        SharedAdapter device = place.domain().adapter;
        Hardware.Adapter adapter = device.acquire();
        own(device::release);
        try {
            Buffers outgoing = new Buffers(device, sendCount);
            own(outgoing::close);
            Buffers incoming = new Buffers(device, receiveCount);
            own(incoming::close);
            queues = adapter.openQueues(place.port(), SendPool.COMPLETION_ENTRIES, receiveCount);
            own(queues::close);
            sends = new SendPool(queues, lanes, outgoing, sendCount);
            own(sends.memory::close);
            receives = new ReceiveRing(queues, lanes, incoming, receiveCount);
            own(receives.memory::close);
            watch = poller.watch(queues.descriptor(), EpollEventLoop.READABLE, _ -> onEvent());
        } catch (WeftException failure) {
            cleanups.forEach(Resources.Entry::release);
            throw failure;
        }
    }

    private void own(Runnable release) {
        cleanups.push(poller.resources().add(release));
    }

    VerbsLane openLane() {
        Hardware.QueuePair pair = queues.openPair(SendQueue.DEPTH, SendPool.INLINE_LENGTH);
        VerbsLane lane = new VerbsLane(this, pair);
        lanes.add(pair.number(), lane);
        return lane;
    }

    void schedule(VerbsLane lane) {
        due.add(lane);
    }

    int progress() {
        sends.post();
        int work = receives.deliver() + sends.poll() + due.size();
        for (int count = due.size(); count > 0; count--) {
            due.remove().serve();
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
        return !sends.isHolding() && sends.poll() == 0 && !receives.fetch() && due.isEmpty();
    }

    private void onEvent() {
        armed = false;
        queues.clearEvents();
    }

    void close() {
        List<VerbsLane> open = lanes.all();
        open.forEach(VerbsLane::close);
        long start = System.nanoTime();
        while (open.stream().anyMatch(VerbsLane::isLingering) && System.nanoTime() - start < LAST_WAIT_NANOS) {
            if (progress() == 0) {
                poller.relax();
            }
        }
        open.forEach(VerbsLane::discard);
        watch.forget();
        cleanups.forEach(Resources.Entry::release);
    }
}
