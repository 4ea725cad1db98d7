package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** An open {@link Resource}, with a libuct worker of its own. One thread at a time uses it. */
public final class Interface implements AutoCloseable {
    /** Active messages have ids below this. */
    public static final int MESSAGE_IDS = Layout.MESSAGE_IDS;

    /** How long a device gets to deliver or give up what an endpoint has under way. */
    static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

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

    private final WeakReference<Receiver> receiver;
    private final int handle;
    private final Capabilities capabilities;
    private final byte[] deviceAddress;
    private final byte[] interfaceAddress;
    private final CallbackQueue callbacks;
    private final @Nullable DeviceEvents events;
    private final KeyReader keys;
    private final MemorySegment arm;
    private final ArrayDeque<Runnable> undo = new ArrayDeque<>();
    private final Map<Long, Endpoint> endpoints = new HashMap<>();
    private final List<Endpoint> retiring = new ArrayList<>();
    private volatile boolean awaited;
    private volatile @Nullable Throwable caught;

    /**
     * Opens one that receives the ids in a range. The caller keeps the receiver and each endpoint's events reachable:
     * libuct finds the interface through a static table, which must not keep a worker alive.
     *
     * @throws WeftException if libuct refuses
     */
    public Interface(Resource resource, int firstId, int lastId, Receiver receiver) {
        domain = resource.domain();
        library = domain.library;
        this.receiver = new WeakReference<>(receiver);
        arm = library.function("uct_iface_event_arm");
        int own = Upcalls.INTERFACES.add(this);
        handle = own;
        undo.push(() -> Upcalls.INTERFACES.remove(own));
        try (Scratch scratch = new Scratch()) {
            long opened = domain.acquire();
            undo.push(domain::release);
            events = domain.events();
            long bundle = Blocks.allocate(Layout.KEY_SIZE);
            undo.push(() -> Blocks.free(bundle));
            keys = new KeyReader(domain, bundle);
            long async = own(
                    library.create("ucs_async_context_create", Layout.ASYNC_THREAD_MUTEX), "ucs_async_context_destroy");
            long worker =
                    own(library.create("uct_worker_create", async, Layout.THREADS_SERIALIZED), "uct_worker_destroy");
            callbacks = new CallbackQueue(worker + Layout.WORKER_CALLBACKS, library.callbackSize);
            if (events != null) {
                DeviceEvents shared = events;
                shared.add(this);
                undo.push(() -> shared.remove(this));
            }
            address = own(open(resource, opened, worker, scratch), "uct_iface_close");
            operations = Operations.read(address);

            long attributes = scratch.room();
            library.require("uct_iface_query", address, attributes);
            capabilities = Capabilities.read(attributes);
            deviceAddress = fetch("uct_iface_get_device_address", attributes + Layout.DEVICE_ADDRESS_LENGTH, scratch);
            interfaceAddress = fetch("uct_iface_get_address", attributes + Layout.INTERFACE_ADDRESS_LENGTH, scratch);
            if (capabilities.copyLimit() > 0 && capabilities.deliversInProgress()) {
                receive(firstId, lastId);
            }
        } catch (RuntimeException failure) {
            undoAll();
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
        try (Scratch scratch = new Scratch()) {
            long device = scratch.address(peerDevice);
            return (int) library.call("uct_iface_is_reachable", address, device, scratch.address(peerInterface)) != 0;
        }
    }

    /** Makes an endpoint that is to be {@linkplain Endpoint#connect connected} to one of the peer's. */
    public Endpoint newEndpoint(Endpoint.Events events) {
        try (Scratch scratch = new Scratch()) {
            return create(scratch.room(), Layout.CREATE_UNCONNECTED, events);
        }
    }

    /** Makes an endpoint that sends to a peer's interface. */
    public Endpoint connect(byte[] peerDevice, byte[] peerInterface, Endpoint.Events events) {
        try (Scratch scratch = new Scratch()) {
            long parameters = scratch.room();
            Memory.putLong(parameters + Layout.CREATE_DEVICE_ADDRESS, scratch.address(peerDevice));
            Memory.putLong(parameters + Layout.CREATE_INTERFACE_ADDRESS, scratch.address(peerInterface));
            return create(parameters, Layout.CREATE_CONNECTED, events);
        }
    }

    /** Runs the driver, and returns zero if it had nothing to do. It throws what a callback has thrown. */
    public int progress() {
        int work = callbacks.dispatch();
        if (!retiring.isEmpty()) {
            work += reap();
        }
        if (awaited && events != null && !callbacks.hasDeferred()) {
            awaited = false;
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

    public boolean isRetiringEndpoints() {
        return !retiring.isEmpty();
    }

    /** Returns the descriptor that {@link #arm} makes readable, if the capabilities promise one. */
    public int descriptor() {
        return (int) library.create("uct_iface_event_fd_get", address);
    }

    /** Asks for an event at the next arrival, and perhaps when a send ends. Returns false if the driver declines. */
    public boolean arm(boolean forSends) {
        return (byte) Calls.call(arm, address, Layout.EVENT_ARRIVAL | (forSends ? Layout.EVENT_SEND : 0), 0)
                == Layout.OK;
    }

    /** Destroys it with all its endpoints. Messages may still be delivered meanwhile. */
    @Override
    public void close() {
        List.copyOf(endpoints.values()).forEach(Endpoint::retire);
        runUntil(() -> {
            reap();
            return retiring.isEmpty();
        });
        retiring.forEach(Endpoint::destroy);
        undoAll();
        retiring.forEach(Endpoint::free);
        retiring.clear();
        endpoints.clear();
    }

    /** Runs the driver alone until a condition holds, and returns false if that takes too long. */
    public boolean runUntil(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                return false;
            } else if (callbacks.dispatch() == 0) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
        return true;
    }

    /** Returns false if there is none. Otherwise the progress that finishes it resumes the device's events. */
    boolean wakeForDeferredWork() {
        if (!callbacks.hasDeferred()) {
            return false;
        }
        awaited = true;
        onEvent();
        return true;
    }

    void destroy(long endpoint) {
        endpoints.remove(endpoint);
        if (events != null) {
            events.destroy(endpoint);
        } else {
            library.call("uct_ep_destroy", endpoint);
        }
    }

    void retire(Endpoint endpoint) {
        retiring.add(endpoint);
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

    void onError(long endpoint, int status) {
        Endpoint failed = endpoints.get(endpoint);
        if (failed != null) {
            failed.fail(status, "the connection failed");
        }
    }

    void caught(Throwable failure) {
        if (caught == null) {
            caught = failure;
        }
    }

    /** Destroys the endpoints that are ready. */
    private int reap() {
        int count = 0;
        for (int index = retiring.size() - 1; index >= 0; index--) {
            Endpoint endpoint = retiring.get(index);
            if (endpoint.cancel()) {
                retiring.remove(index);
                endpoint.destroy();
                endpoint.free();
                count++;
            }
        }
        return count;
    }

    private Endpoint create(long parameters, long fields, Endpoint.Events events) {
        Memory.putLong(parameters, fields);
        Memory.putLong(parameters + Layout.CREATE_INTERFACE, address);
        long block = Blocks.allocate(Endpoint.BLOCK_SIZE);
        try {
            Endpoint endpoint = new Endpoint(this, library.create("uct_ep_create", parameters), block, events);
            endpoints.put(endpoint.address, endpoint);
            return endpoint;
        } catch (WeftException refused) {
            Blocks.free(block);
            throw refused;
        }
    }

    private void undoAll() {
        synchronized (Domain.OPENING) {
            undo.forEach(Runnable::run);
        }
        undo.clear();
    }

    private long own(long object, String destructor) {
        undo.push(() -> library.call(destructor, object));
        return object;
    }

    private long open(Resource resource, long opened, long worker, Scratch scratch) {
        long transport = scratch.string(resource.transport());
        long parameters = scratch.room();
        Memory.putLong(parameters, Layout.OPEN_FIELDS);
        Memory.putLong(parameters + Layout.OPEN_MODE, Layout.MODE_DEVICE);
        Memory.putLong(parameters + Layout.OPEN_TRANSPORT, transport);
        Memory.putLong(parameters + Layout.OPEN_DEVICE, scratch.string(resource.device()));
        Memory.putLong(parameters + Layout.OPEN_ERROR_ARGUMENT, handle);
        Memory.putLong(parameters + Layout.OPEN_ERROR_HANDLER, Upcalls.ON_ERROR);
        Memory.putLong(parameters + Layout.OPEN_EVENT_ARGUMENT, handle);
        Memory.putLong(parameters + Layout.OPEN_EVENT_HANDLER, Upcalls.ON_EVENT);
        long config = library.create("uct_md_iface_config_read", opened, transport, 0, 0);
        try {
            synchronized (Domain.OPENING) {
                return library.create("uct_iface_open", opened, worker, parameters, config);
            }
        } finally {
            library.call("uct_config_release", config);
        }
    }

    private byte[] fetch(String getter, long lengthField, Scratch scratch) {
        int length = (int) Memory.getLong(lengthField);
        long bytes = scratch.room();
        if (length > 0) {
            library.require(getter, address, bytes);
        }
        return Memory.getBytes(bytes, length);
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
        undo.push(() -> switchProgress(Layout.PROGRESS_DISABLE));
    }

    private void switchProgress(int operation) {
        Calls.call(Calls.functionAt(address + operation), address, Layout.PROGRESS_BOTH_WAYS, 0);
    }
}
