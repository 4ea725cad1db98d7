package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A socket on its way to being connected. */
final class Dialler implements EpollEventLoop.Handler, Runnable {
    /** Hears exactly one outcome, from inside {@link EpollEventLoop#poll()}, unless the attempt is cancelled. */
    interface Outcome {
        /** Hands over the socket. */
        void onConnected(int socket, InetSocketAddress local);

        void onFailed(Status reason);
    }

    private final InetSocketAddress target;
    private final Outcome outcome;
    private final long timeoutNanos;
    private final int socket;
    private final Watch watch;
    private final EventLoop.Timer deadline;
    private boolean done;

    /**
     * Starts connecting.
     *
     * @param source the local address to use, or null for the kernel's choice
     * @throws WeftException if it fails at once
     */
    Dialler(
            Network network,
            InetSocketAddress target,
            @Nullable InetSocketAddress source,
            long timeoutNanos,
            Outcome outcome) {
        this.target = target;
        this.outcome = outcome;
        this.timeoutNanos = timeoutNanos;
        socket = network.options.openSocket(target.getAddress());
        int result = socket;
        if (result >= 0 && source != null) {
            result = InetSockets.bind(socket, source);
            if (result < 0) {
                Descriptors.close(socket);
                throw new WeftException(Errno.status("cannot bind to " + Failures.describe(source), result));
            }
        }
        if (result >= 0) {
            result = InetSockets.connect(socket, target);
        }
        try {
            if (result < 0 && result != -Errno.EINPROGRESS) {
                throw new WeftException(failure(result));
            }
            watch = network.poller.watch(socket, EpollEventLoop.WRITABLE, this).owning(Descriptors::close);
        } catch (WeftException failure) {
            Descriptors.close(socket);
            throw failure;
        }
        deadline = network.poller.schedule(timeoutNanos, this);
        network.poller.lookSoon();
    }

    @Override
    public void onReady(int ready) {
        int error = Sockets.takeError(socket);
        InetSocketAddress local = InetSockets.localAddress(socket);
        // With nothing listening on an ephemeral port, the kernel may pick that very port and connect it to itself.
        if (error < 0 || local == null || local.equals(target)) {
            cancel();
            outcome.onFailed(failure(error < 0 ? error : -Errno.ECONNREFUSED));
        } else {
            stop();
            outcome.onConnected(socket, local);
        }
    }

    /** Gives up at the deadline. */
    @Override
    public void run() {
        cancel();
        outcome.onFailed(Failures.lateness(Failures.describe(target) + " did not answer", timeoutNanos));
    }

    void cancel() {
        if (!done) {
            stop();
            Descriptors.close(socket);
        }
    }

    private void stop() {
        done = true;
        watch.forget();
        deadline.cancel();
    }

    private Status failure(int result) {
        return Errno.status("cannot connect to " + Failures.describe(target), result);
    }
}
