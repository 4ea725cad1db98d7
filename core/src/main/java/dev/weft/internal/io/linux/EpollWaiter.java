package dev.weft.internal.io.linux;

import dev.weft.internal.io.Resources;
import dev.weft.internal.io.loop.TimeSlice;
import dev.weft.internal.os.Epoll;
import dev.weft.internal.os.Errno;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Blocks the calling thread until an epoll instance has an event, the thread is interrupted or the time is up. */
final class EpollWaiter {
    /** How long a virtual thread sleeps at a time when no descriptor is left for the {@link VirtualThreadPoller}. */
    private static final long FALLBACK_POLL_NANOS = 1_000_000;

    private final Epoll epoll;
    private final InterruptHook hook;
    private final Resources resources;
    private final VirtualThreadPoller.Parked parked = new VirtualThreadPoller.Parked();
    private Resources.@Nullable Entry registration;

    EpollWaiter(Epoll epoll, EpollEventLoop loop) {
        this.epoll = epoll;
        this.hook = new InterruptHook(loop);
        this.resources = loop.resources();
    }

    /** Returns how many events it has fetched. There may be events even if that is none. */
    int sleep(long timeoutNanos) {
        Thread thread = Thread.currentThread();
        if (thread.isInterrupted()) {
            return 0;
        }
        if (thread.isVirtual()) {
            park(thread, timeoutNanos);
            return 0;
        }
        return block(timeoutNanos);
    }

    private int block(long timeoutNanos) {
        long start = System.nanoTime();
        hook.enter();
        try {
            for (long left = timeoutNanos; left > 0; left = remaining(start, timeoutNanos)) {
                int count = epoll.awaitAndCollect(left);
                if (count != -Errno.EINTR) {
                    return Math.max(0, count);
                }
            }
            return 0;
        } finally {
            hook.leave();
        }
    }

    /** Parks instead of blocking in the kernel, which would hold the virtual thread's carrier. */
    private void park(Thread thread, long timeoutNanos) {
        long start = System.nanoTime();
        parked.set(thread);
        int descriptor = epoll.descriptor();
        boolean watched = VirtualThreadPoller.watch(descriptor, parked);
        if (watched && registration == null) {
            registration = resources.add(() -> VirtualThreadPoller.forget(descriptor));
        }
        long left = timeoutNanos;
        while (left > 0 && parked.get() != null && !thread.isInterrupted() && (watched || epoll.await(0) <= 0)) {
            if (watched && left == Long.MAX_VALUE) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, watched ? left : Math.min(left, FALLBACK_POLL_NANOS));
            }
            TimeSlice.onParked();
            left = remaining(start, timeoutNanos);
        }
        parked.set(null);
    }

    void close() {
        if (registration != null) {
            registration.release();
        }
    }

    private static long remaining(long start, long timeoutNanos) {
        return timeoutNanos == Long.MAX_VALUE ? timeoutNanos : timeoutNanos - (System.nanoTime() - start);
    }
}
