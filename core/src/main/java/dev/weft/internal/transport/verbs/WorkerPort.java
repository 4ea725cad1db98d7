package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.config.VerbsKeys.Wish;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.EpollKey;
import dev.weft.internal.io.rdma.DeviceEvent;
import dev.weft.internal.io.rdma.DeviceEventQueue;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.PinnedBuffers;
import dev.weft.internal.io.rdma.RdmaDevice;
import dev.weft.internal.io.rdma.SharedDevice;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.util.LongMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One worker's use of one port: the queues and pinned buffers that all its lanes share. */
final class WorkerPort {
    /** How long closing waits for released frames, which a device that works delivers in microseconds. */
    private static final long CLOSE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    final UsablePort usablePort;
    final EpollEventLoop loop;
    final long lingerNanos;
    final long replaceNanos;
    final FailedProbes failedProbes;
    final Wish deviceAtomics;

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

    final DeviceEventQueue events;
    private final List<EpollKey> watches = new ArrayList<>();
    private boolean failed;
    private boolean armed;
    private boolean soughtFlushKey;
    private @Nullable MemoryRegion flushWord;

    WorkerPort(Settings settings, UsablePort usablePort, FailedProbes failedProbes, EpollEventLoop loop) {
        this.failedProbes = failedProbes;
        deviceAtomics = settings.get(VerbsKeys.DEVICE_ATOMICS);
        this.usablePort = usablePort;
        this.loop = loop;
        lingerNanos = settings.get(Keys.CLOSE_TIMEOUT);
        replaceNanos = settings.get(Keys.CONNECT_TIMEOUT);
        int sendCount = settings.get(VerbsKeys.SEND_BUFFERS).intValue();

        SharedDevice sharedDevice = usablePort.domain().device;
        RdmaDevice device = sharedDevice.acquire();
        addCleanup(sharedDevice::release);
        addCleanup(backlogPool::close);
        try {
            PinnedBuffers outgoing = pinBuffers(sendCount);
            queues = device.openQueues(usablePort.port(), SendPool.COMPLETION_ENTRIES, usablePort.mostReceives());
            addCleanup(queues::close);
            sends = new SendPool(queues, lanes, outgoing, sendCount);
            addCleanup(sends.memory::close);
            receives = new ReceivePool(this);
            events =
                    new DeviceEventQueue(sharedDevice, device, usablePort.port().number());
            addCleanup(events::close);
            watch(queues.descriptor(), this::onCompletionEvent);
            watch(events.deviceDescriptor(), sharedDevice::distributeEvents);
            watch(events.descriptor(), this::onDeviceEvents);
        } catch (WeftException failure) {
            release();
            throw failure;
        }
    }

    private void watch(int descriptor, Runnable action) {
        watches.add(loop.watch(descriptor, EpollEventLoop.READABLE, _ -> action.run()));
    }

    /** Pins buffers for as long as the port is open. */
    PinnedBuffers pinBuffers(int count) {
        PinnedBuffers buffers = usablePort.domain().pinBuffers(count);
        addCleanup(buffers::close);
        return buffers;
    }

    /** Returns zeroed memory that lasts as long as the port is open. */
    long allocate(int length) {
        Scratch memory = Scratch.of(length);
        addCleanup(memory::close);
        return memory.address();
    }

    private void addCleanup(Runnable release) {
        cleanups.push(loop.resources().add(release));
    }

    /** Returns the region that a native peer's fence reads, or null if the device gives none. See {@link FlushKey}. */
    @Nullable
    MemoryRegion flushWord() {
        if (!soughtFlushKey) {
            soughtFlushKey = true;
            VerbsDomain domain = usablePort.domain();
            MemoryRegion word = FlushKey.pin(domain.device, allocate(2 * FlushKey.PAGE), domain.ordering);
            if (word != null) {
                SharedDevice device = domain.device;
                addCleanup(() -> device.unpin(word));
            }
            flushWord = word;
        }
        return flushWord;
    }

    VerbsLane openLane() {
        // An event from before the lane was made must not end it.
        usablePort.domain().device.distributeEvents();
        onDeviceEvents();
        if (failed) {
            throw new WeftException(Status.IO_ERROR.withDetail(usablePort.port().name() + " has failed"));
        }
        return new VerbsLane(this);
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

    private void onCompletionEvent() {
        armed = false;
        queues.clearEvents();
    }

    private void onDeviceEvents() {
        for (DeviceEvent event = events.take(); event != null; event = events.take()) {
            switch (event.kind()) {
                case LAST_RECEIVE -> laneOf(event).queuePair().onLastReceive();
                case QUEUE_PAIR_FAILED -> laneOf(event).onStoppedByDevice();
                case PORT_DOWN -> endLanes(wentDown());
                case DEVICE_FAILED -> {
                    failed = true;
                    // The descriptors of a device that is gone stay readable.
                    forgetWatches();
                    endLanes(Status.IO_ERROR.withDetail(
                            "the RDMA port " + usablePort.port().name() + " has failed"));
                }
            }
        }
    }

    private VerbsLane laneOf(DeviceEvent event) {
        return Objects.requireNonNull(lanes.get(event.subject()));
    }

    Status wentDown() {
        return Status.UNREACHABLE.withDetail(
                "the RDMA port " + usablePort.port().name() + " has gone down");
    }

    private void endLanes(Status reason) {
        lanes.values().forEach(lane -> lane.end(reason));
    }

    /** Tells whether the device has failed, after which it makes no lane for this worker. */
    boolean hasFailed() {
        return failed;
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
        release();
    }

    private void release() {
        forgetWatches();
        cleanups.forEach(Resources.Entry::release);
    }

    private void forgetWatches() {
        watches.forEach(EpollKey::forget);
        watches.clear();
    }
}
