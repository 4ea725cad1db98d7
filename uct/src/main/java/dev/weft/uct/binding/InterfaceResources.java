package dev.weft.uct.binding;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.util.ArrayDeque;

/** Makes the libuct objects behind one {@link Interface}, and releases them in the opposite order. */
final class InterfaceResources {
    private final Library library;
    private final ArrayDeque<Runnable> cleanups = new ArrayDeque<>();

    InterfaceResources(Library library) {
        this.library = library;
    }

    void addCleanup(Runnable cleanup) {
        cleanups.push(cleanup);
    }

    /** Returns a {@code uct_worker_h}. */
    long createWorker() {
        long async =
                own(library.create("ucs_async_context_create", Layout.ASYNC_THREAD_MUTEX), "ucs_async_context_destroy");
        return own(library.create("uct_worker_create", async, Layout.THREADS_SERIALIZED), "uct_worker_destroy");
    }

    /** Returns a {@code uct_iface_h} whose upcalls carry this handle. */
    long openInterface(Resource resource, long domain, long worker, int handle) {
        try (Scratch transport = Arguments.string(resource.transport());
                Scratch device = Arguments.string(resource.device());
                Scratch struct = Arguments.struct()) {
            long parameters = struct.address();
            Memory.putLong(parameters, Layout.OPEN_FIELDS);
            Memory.putLong(parameters + Layout.OPEN_MODE, Layout.MODE_DEVICE);
            Memory.putLong(parameters + Layout.OPEN_TRANSPORT, transport.address());
            Memory.putLong(parameters + Layout.OPEN_DEVICE, device.address());
            Memory.putLong(parameters + Layout.OPEN_ERROR_ARGUMENT, handle);
            Memory.putLong(parameters + Layout.OPEN_ERROR_HANDLER, Upcalls.ON_ERROR);
            Memory.putLong(parameters + Layout.OPEN_EVENT_ARGUMENT, handle);
            Memory.putLong(parameters + Layout.OPEN_EVENT_HANDLER, Upcalls.ON_EVENT);
            long config = library.create("uct_md_iface_config_read", domain, transport.address(), 0, 0);
            try {
                synchronized (Domain.OPENING) {
                    return own(library.create("uct_iface_open", domain, worker, parameters, config), "uct_iface_close");
                }
            } finally {
                library.call("uct_config_release", config);
            }
        }
    }

    void release() {
        synchronized (Domain.OPENING) {
            cleanups.forEach(Runnable::run);
        }
        cleanups.clear();
    }

    private long own(long object, String destructor) {
        addCleanup(() -> library.call(destructor, object));
        return object;
    }
}
