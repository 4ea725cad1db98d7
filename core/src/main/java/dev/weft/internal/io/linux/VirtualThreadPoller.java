package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.os.Epoll;
import dev.weft.internal.util.Daemons;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one platform thread that waits in the kernel for all parked virtual threads. It ends when their workers have
 * closed.
 */
final class VirtualThreadPoller implements Runnable {
    private static final int LINGER_MILLIS = 5_000;
    private static final Object LOCK = new Object();
    private static @Nullable VirtualThreadPoller running;

    private final Epoll epoll = new Epoll();

    /** Holds only threads and no workers, so that a worker in which no thread is parked can become unreachable. */
    private @Nullable Parked[] byDescriptor = new Parked[0];

    private int watchedCount;

    /** Holds the thread that waits for a descriptor, until it is unparked. */
    @SuppressWarnings("serial")
    static final class Parked extends AtomicReference<@Nullable Thread> {}

    private VirtualThreadPoller() {}

    /** Unparks the thread once, when the descriptor is readable. Returns false if the kernel refuses. */
    static boolean watch(int descriptor, Parked parked) {
        synchronized (LOCK) {
            if (running == null) {
                try {
                    running = start();
                } catch (WeftException outOfDescriptors) {
                    return false;
                }
            }
            return running.register(descriptor, parked);
        }
    }

    /** Drops a descriptor that was watched, before it is closed. */
    static void forget(int descriptor) {
        synchronized (LOCK) {
            if (running != null) {
                running.epoll.remove(descriptor);
                running.byDescriptor[descriptor] = null;
                running.watchedCount--;
            }
        }
    }

    private static VirtualThreadPoller start() {
        VirtualThreadPoller poller = new VirtualThreadPoller();
        Daemons.start("weft-poller", poller);
        return poller;
    }

    private boolean register(int descriptor, Parked parked) {
        if (descriptor >= byDescriptor.length) {
            byDescriptor = Arrays.copyOf(byDescriptor, 2 * descriptor + 1);
        }
        if (byDescriptor[descriptor] != null) {
            return epoll.modify(descriptor, Epoll.IN | Epoll.ONE_SHOT, descriptor) == 0;
        }
        if (epoll.add(descriptor, Epoll.IN | Epoll.ONE_SHOT, descriptor) < 0) {
            return false;
        }
        byDescriptor[descriptor] = parked;
        watchedCount++;
        return true;
    }

    @Override
    public void run() {
        while (true) {
            int count = epoll.collect(LINGER_MILLIS);
            synchronized (LOCK) {
                if (watchedCount == 0) {
                    running = null;
                    epoll.close();
                    return;
                }
                for (int index = 0; index < count; index++) {
                    Parked parked = byDescriptor[(int) epoll.token(index)];
                    if (parked != null) {
                        // A late event ends a later sleep early, which is harmless.
                        LockSupport.unpark(parked.getAndSet(null));
                    }
                }
            }
        }
    }
}
