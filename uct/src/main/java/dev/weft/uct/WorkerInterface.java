package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.EpollKey;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Capabilities;
import dev.weft.uct.binding.Interface;
import dev.weft.uct.binding.Resource;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A libuct interface in a worker's event loop. It runs the driver and the lanes' tasks, and arms the driver's events.
 */
final class WorkerInterface implements Interface.Receiver {
    /** How often a sleeping worker polls for what the driver cannot signal. */
    private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Leaves room for a packet's header and the shortest fragment. */
    static final int SHORTEST_COPY_LIMIT = 72;

    /** The domain index of the transports that register no memory. */
    static final int NO_DOMAIN = 1;

    /** Takes the active messages. */
    interface Sink {
        void onMessage(int id, long data, int length);
    }

    /** Something to do in the next progress, outside libuct. */
    final class Task {
        private final Runnable action;
        private boolean scheduled;

        Task(Runnable action) {
            this.action = action;
        }

        void schedule() {
            if (!scheduled) {
                scheduled = true;
                tasks.add(this);
            }
        }
    }

    final TransportContext context;
    final Resource resource;
    final Interface driver;

    /** The native memory of its lanes and endpoints. */
    final BufferPool buffers = new BufferPool();

    final Capabilities capabilities;

    /** Counts progress calls. */
    long round;

    /** Whether a frame may be delivered now: inside the driver's progress, but not inside another frame's event. */
    boolean mayDeliver;

    /** The number of endpoints that are in the pending queue, plus those that wait for a flush. */
    int waiting;

    /**
     * The number of accesses in which the device itself touches a region. Closing their lane must run the driver until
     * it lets go, which cannot be done from inside the driver. So while there are any, no frame is delivered from
     * inside the driver, and no such access begins there.
     */
    int directAccesses;

    /** The context's regions, if the driver reaches memory. */
    final @Nullable UctDomain domain;

    private final Sink sink;
    private final Resources.Entry driverResource;
    private final ArrayDeque<Task> tasks = new ArrayDeque<>();
    private final EventLoop.Timer pollTimer;
    private @Nullable EpollKey watch;
    private boolean idle;
    private boolean inDriver;

    /**
     * Opens one that receives the ids in a range.
     *
     * @throws WeftException if libuct refuses, or the interface cannot carry lanes
     */
    WorkerInterface(TransportContext context, Resource resource, int firstId, int lastId, Sink sink) {
        this.context = context;
        this.resource = resource;
        this.sink = sink;
        pollTimer = context.loop().newTimer(() -> {});
        driver = new Interface(resource, firstId, lastId, this, buffers);
        driverResource = context.loop().resources().add(driver::close);
        capabilities = driver.capabilities();
        UctDomain candidate = context.domains().get(resource.domain());
        domain = UctRemoteMemory.canUse(capabilities) ? candidate : null;
        if (candidate != null) {
            candidate.onOpened(domain != null);
        }
        try {
            requireLanes(capabilities);
            if (capabilities.signalsArrivals() && capabilities.hasDescriptor()) {
                watch = context.loop().watch(driver.descriptor(), 0, _ -> watchFor(0));
            }
        } catch (WeftException unusable) {
            driverResource.release();
            throw unusable;
        }
    }

    /** Returns its entry, as native UCX would pack it. */
    TransportAddress entry(int traits) {
        int index = domain == null ? NO_DOMAIN : domain.index();
        return new TransportAddress(checksum(), driver.deviceAddress(), driver.interfaceAddress(), index, traits);
    }

    boolean reaches(TransportAddress peer) {
        return peer.checksum() == checksum() && driver.reaches(peer.device(), peer.port());
    }

    int progress() {
        round++;
        mayDeliver = directAccesses == 0;
        inDriver = true;
        try {
            int work = driver.progress();
            idle = work == 0;
            inDriver = false;
            mayDeliver = false;
            return work + runTasks();
        } finally {
            inDriver = false;
            mayDeliver = false;
        }
    }

    boolean isInDriver() {
        return inDriver;
    }

    /** Runs only the tasks, so that arriving messages stay in the driver's queue. */
    int runTasksOnly() {
        round++;
        return runTasks();
    }

    boolean hasTasks() {
        return !tasks.isEmpty();
    }

    /** Tells a task whether the driver holds nothing that has arrived, not even a message that is half written. */
    boolean isDrained() {
        return idle && (!capabilities.signalsArrivals() || driver.arm(false));
    }

    boolean arm() {
        if (hasTasks()) {
            return false;
        }
        boolean signalled = capabilities.signalsArrivals() && capabilities.signalsSends() && driver.arm(true);
        if (!signalled && capabilities.signalsArrivals()) {
            // Shared memory refuses to arm for sends while a sender waits, because nothing would signal free room.
            if (!driver.arm(false)) {
                return false;
            }
            signalled = waiting == 0 && !capabilities.signalsSends();
        }
        if ((!signalled || driver.isClosingEndpoints()) && !pollTimer.isPending()) {
            pollTimer.start(POLL_INTERVAL_NANOS);
        }
        watchFor(EpollEventLoop.READABLE);
        // Not every device signals what came just before it was armed.
        return driver.progress() == 0 && !hasTasks();
    }

    /** Closes it, after its lanes. Their last tasks free their memory. */
    void close() {
        pollTimer.cancel();
        if (watch != null) {
            watch.forget();
        }
        runTasks();
        driverResource.release();
        assert buffers.inUse() == 0 : buffers.inUse() + " buffers were not given back";
        buffers.close();
    }

    @Override
    public void onMessage(int id, long data, int length) {
        sink.onMessage(id, data, length);
    }

    @Override
    public void onEvent() {
        context.loop().wakeUp();
    }

    private int runTasks() {
        int count = tasks.size();
        for (int index = 0; index < count; index++) {
            Task task = tasks.remove();
            task.scheduled = false;
            task.action.run();
        }
        return count;
    }

    /** The descriptor stays readable until the next arming, so it is watched only from then to its first report. */
    private void watchFor(int events) {
        if (watch != null) {
            watch.change(events);
        }
    }

    private int checksum() {
        return TransportAddress.checksum(resource.transport());
    }

    private static void requireLanes(Capabilities capabilities) {
        require(capabilities.copyLimit() >= SHORTEST_COPY_LIMIT, "carries no active messages of a useful length");
        require(capabilities.deliversInProgress(), "delivers messages only on a thread of its own");
        require(!capabilities.mayDuplicate(), "may deliver a message twice");
        require(capabilities.hasPendingQueue(), "has no pending queue");
        require(capabilities.connectsToEndpoint() || capabilities.connectsToInterface(), "cannot connect by address");
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new WeftException(Status.UNSUPPORTED.withDetail("this driver " + problem));
        }
    }
}
