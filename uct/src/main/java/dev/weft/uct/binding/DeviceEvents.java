package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes a device's asynchronous events to libuct one at a time, and none while an earlier one's work is undone.
 *
 * <p>libuct frees a destroyed endpoint's queue pair in a callback, which it queues for every {@code LAST_WQE_REACHED}
 * that it reads until that callback has run. A second one then runs on freed memory. Software RoCE repeats the event
 * whenever a stopped queue pair is stopped again or gets a packet, and a device's failure counts as one more.
 */
final class DeviceEvents {
    private static final String LINK = "anon_inode:[infinibandevent]";
    private static final int F_DUPFD_CLOEXEC = 1030;

    private final Library library;

    /** libuct's handler stays registered for the original descriptor, but libuct's thread polls only the copy. */
    private final int original;

    private final int copy;
    private final int handle;
    private final List<Interface> interfaces = new ArrayList<>();
    private boolean paused;

    private DeviceEvents(Library library, int original) {
        this.library = library;
        this.original = original;
        copy = Libc.callInt(Libc.function("fcntl"), original, F_DUPFD_CLOEXEC, 0, 0, 0);
        if (copy < 0) {
            throw new WeftException(Status.LIMIT_EXCEEDED.withDetail("there is no descriptor for the device's events"));
        }
        handle = Upcalls.DEVICES.add(this);
        try {
            library.require(
                    "ucs_async_set_event_handler",
                    Layout.ASYNC_THREAD_MUTEX,
                    copy,
                    Layout.READABLE,
                    Upcalls.ON_DEVICE_EVENT,
                    handle,
                    0);
        } catch (WeftException refused) {
            close();
            throw refused;
        }
    }

    /** Lists this process's descriptors for the events of verbs devices. libuct does not tell which is a domain's. */
    static Set<Integer> descriptors() {
        Set<Integer> found = new HashSet<>();
        for (File entry : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
            if (isForEvents(entry.toPath())) {
                found.add(Integer.valueOf(entry.getName()));
            }
        }
        return found;
    }

    /** Takes over the descriptor that libuct has begun to watch since these were listed, if there is one. */
    static @Nullable DeviceEvents takeOver(Library library, Set<Integer> before) {
        for (int descriptor : descriptors()) {
            if (!before.contains(descriptor) && watch(library, descriptor, 0)) {
                return new DeviceEvents(library, descriptor);
            }
        }
        return null;
    }

    synchronized void add(Interface user) {
        interfaces.add(user);
    }

    synchronized void remove(Interface user) {
        interfaces.remove(user);
        resume();
    }

    /**
     * Destroys an endpoint under this lock, because that too queues libuct's callback if the event has come already.
     */
    synchronized void destroy(long endpoint) {
        library.call("uct_ep_destroy", endpoint);
    }

    /** Is called on libuct's thread, while an event waits. */
    synchronized void onReadable() {
        if (wakeThoseWithWork()) {
            paused = true;
            watch(library, copy, 0);
        } else {
            try (Scratch list = Scratch.of(Integer.BYTES)) {
                Memory.putInt(list.address(), original);
                library.call("ucs_async_dispatch_handlers", list.address(), 1, Layout.READABLE);
            }
            wakeThoseWithWork();
        }
    }

    /** Passes events on again, if no interface has deferred work left. */
    synchronized void resume() {
        if (paused && !wakeThoseWithWork()) {
            paused = false;
            watch(library, copy, Layout.READABLE);
        }
    }

    synchronized void caught(Throwable failure) {
        interfaces.forEach(user -> user.caught(failure));
    }

    void close() {
        library.call("ucs_async_remove_handler", copy, 1);
        Upcalls.DEVICES.remove(handle);
        Libc.callInt(Libc.function("close"), copy, 0, 0, 0, 0);
    }

    /** Wakes the interfaces that have deferred work, and returns whether there are any. */
    private boolean wakeThoseWithWork() {
        boolean found = false;
        for (Interface user : interfaces) {
            found |= user.wakeForDeferredWork();
        }
        return found;
    }

    private static boolean watch(Library library, int descriptor, int events) {
        return (byte) library.call("ucs_async_modify_handler", descriptor, events) == Layout.OK;
    }

    private static boolean isForEvents(Path entry) {
        try {
            return Files.readSymbolicLink(entry).toString().equals(LINK);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
