package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;

/**
 * Accepts connections on a listening socket, which it owns. When the process is out of descriptors the socket stays
 * readable, so it pauses between attempts, and the connections wait in the backlog.
 */
public final class Acceptor implements EpollEventLoop.Handler, Runnable {
    private static final int BATCH = 32;
    private static final long BACKOFF_NANOS = 100_000_000;

    /** What an acceptor reports, from inside {@link EpollEventLoop#poll()}. No method throws. */
    public interface Events {
        /** Hands over a non-blocking socket. */
        void onAccepted(int socket);

        /** Says why nothing can be accepted for now, naming the limit. It is called once each time that begins. */
        void onStalled(String reason);

        /** Tells whether another connection can be taken now. While not, the acceptor pauses. */
        default boolean hasRoom() {
            return true;
        }
    }

    private final int socket;
    private final Events events;
    private final EpollKey watch;
    private final EventLoop.Timer backoff;
    private boolean stalled;
    private boolean closed;

    /**
     * Starts accepting.
     *
     * @throws WeftException if the socket cannot be watched, which closes it
     */
    public Acceptor(EpollEventLoop loop, int socket, Events events) {
        this.socket = socket;
        this.events = events;
        this.backoff = loop.newTimer(this);
        try {
            this.watch = loop.watch(socket, EpollEventLoop.READABLE, this).owning(Descriptors::close);
        } catch (WeftException failure) {
            Descriptors.close(socket);
            throw failure;
        }
    }

    @Override
    public void onReady(int ready) {
        for (int count = 0; count < BATCH && !closed && !backoff.isPending(); count++) {
            if (!events.hasRoom()) {
                rest();
                return;
            }
            int accepted = Sockets.accept(socket);
            if (accepted >= 0) {
                events.onAccepted(accepted);
            } else if (Errno.isTransient(accepted)) {
                stalled = false;
                return;
            } else if (accepted != -Errno.ECONNABORTED) {
                rest();
                if (!stalled) {
                    stalled = true;
                    events.onStalled(Errno.text(accepted));
                }
            }
        }
    }

    /** Leaves connections in the backlog for a moment. */
    public void rest() {
        if (!closed) {
            watch.change(0);
            backoff.start(BACKOFF_NANOS);
        }
    }

    /** Accepts again after a pause. */
    @Override
    public void run() {
        watch.change(EpollEventLoop.READABLE);
    }

    /** Closes the listening socket. Closing twice is harmless. */
    public void close() {
        if (!closed) {
            closed = true;
            backoff.cancel();
            watch.forget();
            Descriptors.close(socket);
        }
    }
}
