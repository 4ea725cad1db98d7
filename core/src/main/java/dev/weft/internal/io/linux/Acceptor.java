package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.loop.AcceptLoop;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;

/** Accepts connections on a listening descriptor, which it owns. */
public final class Acceptor extends AcceptLoop implements EpollEventLoop.Handler {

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

    /**
     * Starts accepting.
     *
     * @throws WeftException if the socket cannot be watched, which closes it
     */
    public Acceptor(EpollEventLoop loop, int socket, Events events) {
        super(loop);
        this.socket = socket;
        this.events = events;

        try {
            this.watch = loop.watch(socket, EpollEventLoop.READABLE, this).owning(Descriptors::close);
        } catch (WeftException failure) {
            Descriptors.close(socket);
            throw failure;
        }
    }

    @Override
    public void onReady(int ready) {
        acceptSome();
    }

    @Override
    protected boolean hasRoom() {
        return events.hasRoom();
    }

    @Override
    protected boolean acceptOne() {
        int accepted = Sockets.accept(socket);
        if (accepted >= 0) {
            events.onAccepted(accepted);
        } else if (Errno.isTransient(accepted)) {
            return false;
        } else if (accepted != -Errno.ECONNABORTED) {
            stall(Errno.text(accepted));
        }
        return true;
    }

    @Override
    protected void onStalled(String reason) {
        events.onStalled(reason);
    }

    @Override
    protected void setWatched(boolean watched) {
        watch.change(watched ? EpollEventLoop.READABLE : 0);
    }

    @Override
    protected void closeSocket() {
        watch.forget();
        Descriptors.close(socket);
    }
}
