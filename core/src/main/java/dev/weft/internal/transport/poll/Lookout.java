package dev.weft.internal.transport.poll;

import dev.weft.WeftException;
import dev.weft.internal.os.Epoll;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The one platform thread that waits in the kernel for all parked virtual threads. It ends after their workers. */
final class Lookout implements Runnable {
    private static final int LINGER_MILLIS = 5_000;
    private static final Object LOCK = new Object();
    private static @Nullable Lookout running;

    private final Epoll epoll = new Epoll();
    private @Nullable Sleeper[] byDescriptor = new Sleeper[0];
    private int members;

    private Lookout() {}

    /** Rouses the sleeper once, when the descriptor is readable. Returns false if the kernel refuses. */
    static boolean watch(int descriptor, Sleeper sleeper) {
        synchronized (LOCK) {
            if (running == null) {
                try {
                    running = start();
                } catch (WeftException outOfDescriptors) {
                    return false;
                }
            }
            return running.enrol(descriptor, sleeper);
        }
    }

    /** Drops a descriptor that was watched, before it is closed. */
    static void forget(int descriptor) {
        synchronized (LOCK) {
            if (running != null) {
                running.epoll.remove(descriptor);
                running.byDescriptor[descriptor] = null;
                running.members--;
            }
        }
    }

    private static Lookout start() {
        Lookout lookout = new Lookout();
        Daemons.start("weft-lookout", lookout);
        return lookout;
    }

    private boolean enrol(int descriptor, Sleeper sleeper) {
        if (descriptor >= byDescriptor.length) {
            byDescriptor = Arrays.copyOf(byDescriptor, 2 * descriptor + 1);
        }
        if (byDescriptor[descriptor] != null) {
            return epoll.modify(descriptor, Epoll.IN | Epoll.ONE_SHOT, descriptor) == 0;
        }
        if (epoll.add(descriptor, Epoll.IN | Epoll.ONE_SHOT, descriptor) < 0) {
            return false;
        }
        byDescriptor[descriptor] = sleeper;
        members++;
        return true;
    }

    @Override
    public void run() {
        while (true) {
            int count = epoll.collect(LINGER_MILLIS);
            synchronized (LOCK) {
                if (members == 0) {
                    running = null;
                    epoll.close();
                    return;
                }
                for (int index = 0; index < count; index++) {
                    Sleeper sleeper = byDescriptor[(int) epoll.token(index)];
                    if (sleeper != null) {
                        sleeper.rouse();
                    }
                }
            }
        }
    }
}
