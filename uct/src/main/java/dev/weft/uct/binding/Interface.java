package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An open {@link Resource}, with a libuct worker of its own. One thread at a time uses it. */
public final class Interface implements AutoCloseable {
    /** Active messages have ids below this. */
    public static final int MESSAGE_IDS = Layout.MESSAGE_IDS;

    /** How long a device gets to deliver or give up what an endpoint has under way. */
    static final long CANCEL_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long PAUSE_NANOS = 10_000;

    /** What an interface reports. */
    public interface Receiver {
        /** Delivers an active message, which is readable until this returns. */
        void onMessage(int id, long data, int length);

        /** Says, on another thread, that there is work that no descriptor shows. */
        void onEvent();
    }

    final Library library;
    final long address;
    final Domain domain;
    final Operations operations;
    final BufferPool buffers;
    final EndpointTable endpoints = new EndpointTable(this);

    private final WeakReference<Receiver> receiver;
    private final int handle;
    private final Capabilities capabilities;
    private final byte[] deviceAddress;
    private final byte[] interfaceAddress;
    private final CallbackQueue callbacks;
    private final @Nullable DeviceEvents events;
    private final KeyReader keys;
    private final MemorySegment arm;
    private final InterfaceResources resources;
    private volatile boolean hasDeferredWork;
    private volatile @Nullable Throwable caught;

    /**
     * Opens one that receives the ids in a range. The caller keeps the receiver and each endpoint's events reachable:
     * libuct finds the interface through a static table, which must not keep a worker alive.
     *
     * @throws WeftException if libuct refuses
     */
    public Interface(Resource resource, int firstId, int lastId, Receiver receiver, BufferPool buffers) {
        this.buffers = buffers;
        domain = resource.domain();
        library = domain.library;
        this.receiver = new WeakReference<>(receiver);
        arm = library.function("uct_iface_event_arm");
        resources = new InterfaceResources(library);
        handle = Upcalls.INTERFACES.add(this);
        resources.addCleanup(this::forgetHandle);
        try (Scratch struct = Arguments.struct()) {
            long opened = domain.acquire();
            resources.addCleanup(domain::release);
            events = domain.events();
            BufferPool.Block bundle = buffers.take(Layout.KEY_SIZE);
            resources.addCleanup(() -> buffers.give(bundle));
            keys = new KeyReader(domain, bundle.address);
            long worker = resources.createWorker();
            callbacks = new CallbackQueue(worker + Layout.WORKER_CALLBACKS, library.callbackSize);
            if (events != null) {
                DeviceEvents shared = events;
                shared.add(this);
                resources.addCleanup(() -> shared.remove(this));
            }
            address = resources.openInterface(resource, opened, worker, handle);
            operations = Operations.read(address);

            long attributes = struct.address();
            library.require("uct_iface_query", address, attributes);
            capabilities = Capabilities.read(attributes);
            deviceAddress = readAddress("uct_iface_get_device_address", attributes + Layout.DEVICE_ADDRESS_LENGTH);
            interfaceAddress = readAddress("uct_iface_get_address", attributes + Layout.INTERFACE_ADDRESS_LENGTH);
            if (capabilities.copyLimit() > 0 && capabilities.deliversInProgress()) {
                receive(firstId, lastId);
            }
        } catch (RuntimeException failure) {
            resources.release();
            throw failure;
        }
    }

    /** Returns how many interfaces and endpoints this process has open. */
    public static int openCount() {
        return Upcalls.INTERFACES.size() + Upcalls.ENDPOINTS.size();
    }

    public Capabilities capabilities() {
        return capabilities;
    }

    public KeyReader keys() {
        return keys;
    }

    public byte[] deviceAddress() {
        return deviceAddress.clone();
    }

    public byte[] interfaceAddress() {
        return interfaceAddress.clone();
    }

    public boolean reaches(byte[] peerDevice, byte[] peerInterface) {
        try (Scratch device = Arguments.address(peerDevice);
                Scratch interfaceAddress = Arguments.address(peerInterface)) {
            return (int) library.call("uct_iface_is_reachable", address, device.address(), interfaceAddress.address())
                    != 0;
        }
    }

    /** Makes an endpoint that is to be {@linkplain Endpoint#connect connected} to one of the peer's. */
    public Endpoint newEndpoint(Endpoint.Events events) {
        try (Scratch parameters = Arguments.struct()) {
            return endpoints.create(parameters.address(), Layout.CREATE_UNCONNECTED, events);
        }
    }

    /** Makes an endpoint that sends to a peer's interface. */
    public Endpoint connect(byte[] peerDevice, byte[] peerInterface, Endpoint.Events events) {
        try (Scratch parameters = Arguments.struct();
                Scratch device = Arguments.address(peerDevice);
                Scratch interfaceAddress = Arguments.address(peerInterface)) {
            Memory.putLong(parameters.address() + Layout.CREATE_DEVICE_ADDRESS, device.address());
            Memory.putLong(parameters.address() + Layout.CREATE_INTERFACE_ADDRESS, interfaceAddress.address());
            return endpoints.create(parameters.address(), Layout.CREATE_CONNECTED, events);
        }
    }

    /** Runs the driver, and returns zero if it had nothing to do. It throws what a callback has thrown. */
    public int progress() {
        int work = callbacks.dispatch();
        if (endpoints.hasClosing()) {
            work += endpoints.destroyFinished();
        }
        if (hasDeferredWork && events != null && !callbacks.hasDeferred()) {
            hasDeferredWork = false;
            events.resume();
        }
        Throwable failure = caught;
        if (failure != null) {
            caught = null;
            if (failure instanceof Error error) {
                throw error;
            }
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
        return work;
    }

    public boolean isClosingEndpoints() {
        return endpoints.hasClosing();
    }

    /** Returns the descriptor that {@link #arm} makes readable, if the capabilities promise one. */
    public int descriptor() {
        return (int) library.create("uct_iface_event_fd_get", address);
    }

    /** Asks for an event at the next arrival, and perhaps when a send ends. Returns false if the driver declines. */
    public boolean arm(boolean forSends) {
        return (byte) Downcalls.call(arm, address, Layout.EVENT_ARRIVAL | (forSends ? Layout.EVENT_SEND : 0), 0)
                == Layout.OK;
    }

    /** Destroys it with all its endpoints. Messages may still be delivered meanwhile. */
    @Override
    public void close() {
        endpoints.destroyAll();
        resources.release();
        endpoints.free();
    }

    /** Runs the driver alone until a condition holds, and returns false if that takes too long. */
    public boolean runUntil(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > CANCEL_TIMEOUT_NANOS) {
                return false;
            } else if (callbacks.dispatch() == 0) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
        return true;
    }

    /**
     * Wakes the worker if libuct has deferred work, and tells whether it has. The progress call that finishes the work
     * resumes the device's events.
     */
    boolean wakeForDeferredWork() {
        if (!callbacks.hasDeferred()) {
            return false;
        }
        hasDeferredWork = true;
        onEvent();
        return true;
    }

    void onMessage(int id, long data, int length) {
        Receiver target = receiver.get();
        if (target != null) {
            target.onMessage(id, data, length);
        }
    }

    void onEvent() {
        Receiver target = receiver.get();
        if (target != null) {
            target.onEvent();
        }
    }

    void caught(Throwable failure) {
        if (caught == null) {
            caught = failure;
        }
    }

    private void forgetHandle() {
        Upcalls.INTERFACES.remove(handle);
    }

    private byte[] readAddress(String getter, long lengthField) {
        int length = (int) Memory.getLong(lengthField);
        try (Scratch bytes = Arguments.struct()) {
            if (length > 0) {
                library.require(getter, address, bytes.address());
            }
            return Memory.getBytes(bytes.address(), length);
        }
    }

    private void receive(int firstId, int lastId) {
        for (int id = firstId; id <= lastId; id++) {
            library.require(
                    "uct_iface_set_am_handler",
                    address,
                    id,
                    Upcalls.ON_MESSAGE,
                    Upcalls.messageArgument(handle, id),
                    0);
        }
        switchProgress(Layout.PROGRESS_ENABLE);
        resources.addCleanup(() -> switchProgress(Layout.PROGRESS_DISABLE));
    }

    private void switchProgress(int operation) {
        Downcalls.call(Operations.function(address, operation), address, Layout.PROGRESS_BOTH_WAYS, 0);
    }
}
