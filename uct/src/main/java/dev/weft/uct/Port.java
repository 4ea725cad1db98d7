package dev.weft.uct;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.uct.binding.Blocks;
import dev.weft.uct.binding.Capabilities;
import dev.weft.uct.binding.Interface;
import dev.weft.uct.binding.Resource;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A libuct interface in a worker's event loop: it runs the driver and the lanes' chores, and arranges to be woken. */
final class Port implements Interface.Receiver {
    /** How often a sleeping worker looks at what the driver cannot signal. */
    private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Leaves room for a packet's header and the shortest fragment. */
    static final int SHORTEST_COPY_LIMIT = 72;

    /** The domain index of the transports that register no memory. */
    static final int NO_DOMAIN = 1;

    /** Takes the active messages. */
    interface Sink {
        void onMessage(int id, long data, int length);
    }

    /** Something to do in the next progress, outside libuct. */
    final class Chore {
        private final Runnable task;
        private boolean due;

        Chore(Runnable task) {
            this.task = task;
        }

        void schedule() {
            if (!due) {
                due = true;
                chores.add(this);
            }
        }
    }

    final Site site;
    final Resource resource;
    final Interface driver;
    final Capabilities capabilities;

    /** Counts progress calls. */
    long round;

    /** Whether a frame may be handed over right now: inside the driver's progress, and not inside another frame's event. */
    boolean mayDeliver;

    /** The number of endpoints that wait for a turn or a flush. */
    int waiting;

    /**
     * The number of accesses by which the device itself touches a region. Closing their lane has to run the driver until
     * it lets go, so while there are any, no frame is handed over from inside the driver; and none begins there.
     */
    int lendings;

    /** The context's regions, if the driver reaches memory. */
    final @Nullable DeviceMemory memory;

    private final Sink sink;
    private final Resources.Entry openDriver;
    private final ArrayDeque<Chore> chores = new ArrayDeque<>();
    private final EpollEventLoop.Alarm suspension;
    private @Nullable Watch watch;
    private boolean idle;
    private boolean inDriver;

    /**
     * Opens one that receives the ids in a range.
     *
     * @throws WeftException if libuct refuses, or the interface cannot carry lanes
     */
    Port(Site site, Resource resource, int firstId, int lastId, Sink sink) {
        this.site = site;
        this.resource = resource;
        this.sink = sink;
        suspension = site.poller().alarm(() -> {});
        driver = new Interface(resource, firstId, lastId, this);
        openDriver = site.poller().resources().add(driver::close);
        capabilities = driver.capabilities();
        DeviceMemory regions = site.memories().get(resource.domain());
        memory = LaneMemory.canUse(capabilities) ? regions : null;
        if (regions != null) {
            regions.onOpened(memory != null);
        }
        try {
            requireLanes(capabilities);
            if (capabilities.signalsArrivals() && capabilities.hasDescriptor()) {
                watch = site.poller().watch(driver.descriptor(), 0, _ -> listen(0));
            }
        } catch (WeftException unusable) {
            openDriver.release();
            throw unusable;
        }
    }

    /** Returns its entry, as native UCX would pack it. */
    TransportAddress entry(int traits) {
        int domain = memory == null ? NO_DOMAIN : memory.index();
        return new TransportAddress(checksum(), driver.deviceAddress(), driver.interfaceAddress(), domain, traits);
    }

    /** Takes over one of the {@link Blocks}, which is then freed even if the worker is never closed. */
    Resources.Entry own(long block) {
        return site.poller().resources().add(() -> Blocks.free(block));
    }

    boolean reaches(TransportAddress peer) {
        return peer.checksum() == checksum() && driver.reaches(peer.device(), peer.port());
    }

    int progress() {
        round++;
        mayDeliver = lendings == 0;
        inDriver = true;
        try {
            int work = driver.progress();
            idle = work == 0;
            inDriver = false;
            mayDeliver = false;
            return work + runChores();
        } finally {
            inDriver = false;
            mayDeliver = false;
        }
    }

    boolean isInDriver() {
        return inDriver;
    }

    /** Runs only the chores, so that arrivals stay with the driver. */
    int runChoresOnly() {
        round++;
        return runChores();
    }

    boolean hasChores() {
        return !chores.isEmpty();
    }

    /** Tells a chore whether the driver holds nothing that has arrived, not even a message that is half written. */
    boolean isDrained() {
        return idle && (!capabilities.signalsArrivals() || driver.arm(false));
    }

    boolean arm() {
        if (hasChores()) {
            return false;
        }
        boolean signalled = capabilities.signalsArrivals() && capabilities.signalsSends() && driver.arm(true);
        if (!signalled && capabilities.signalsArrivals()) {
            // Shared memory declines for as long as a sender waits, because nothing tells it of room.
            if (!driver.arm(false)) {
                return false;
            }
            signalled = waiting == 0 && !capabilities.signalsSends();
        }
        if ((!signalled || driver.isRetiringEndpoints()) && !suspension.isPending()) {
            suspension.start(NAP_NANOS);
        }
        listen(EpollEventLoop.READABLE);
        // Not every device signals what came just before it was armed.
        return driver.progress() == 0 && !hasChores();
    }

    /** Closes it, after its lanes. Their last chores free their memory. */
    void close() {
        suspension.cancel();
        if (watch != null) {
            watch.forget();
        }
        runChores();
        openDriver.release();
    }

    @Override
    public void onMessage(int id, long data, int length) {
        sink.onMessage(id, data, length);
    }

    @Override
    public void onEvent() {
        site.poller().wakeUp();
    }

    private int runChores() {
        int count = chores.size();
        for (int index = 0; index < count; index++) {
            Chore chore = chores.remove();
            chore.due = false;
            chore.task.run();
        }
        return count;
    }

    /** The descriptor stays readable until the next arming, so it is watched only from then to its first report. */
    private void listen(int events) {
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

    private static void require(boolean condition, String lack) {
        if (!condition) {
            throw new WeftException(Status.UNSUPPORTED.withDetail("this driver " + lack));
        }
    }
}
