package dev.weft.internal.transport.tcp;

import dev.weft.WeftException;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import java.net.InetSocketAddress;

/**
 * The socket of a closed lane, kept until its output has arrived. Closed any sooner, it would answer the peer's next
 * byte with a reset and drop that output.
 */
final class Lingerer implements EpollEventLoop.Handler, Runnable {
    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

    private final Network network;
    private final int socket;
    private final Watch watch;
    private final EpollEventLoop.Alarm alarm;
    private final long start;
    private long pause = FIRST_PAUSE_NANOS;

    /** @throws WeftException if the socket cannot be watched */
    Lingerer(Network network, int socket) {
        this.network = network;
        this.socket = socket;
        watch = network.poller.watch(socket, EpollEventLoop.READABLE, this).owning(TcpSockets::close);
        alarm = network.poller.alarm(this);
        start = network.poller.nanoTime();
        Sockets.shutDownOutput(socket);
        alarm.start(pause);
    }

    /** Tells whether closing now could lose output. What was transmitted over loopback has already arrived. */
    static boolean isNeeded(int socket, long scratch) {
        if (TcpSockets.unacknowledged(socket, scratch) <= 0) {
            return false;
        }
        InetSocketAddress peer = InetSockets.remoteAddress(socket);
        return peer != null && (!peer.getAddress().isLoopbackAddress() || TcpSockets.unsent(socket, scratch) > 0);
    }

    @Override
    public void onReady(int ready) {
        long result = TcpSockets.discardInput(socket);
        if (result <= 0 && !Errno.isTransient(result)) {
            close();
        }
    }

    @Override
    public void run() {
        if (network.poller.nanoTime() - start < network.options.closeTimeout && isNeeded(socket, network.scratch())) {
            pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
            alarm.start(pause);
        } else {
            close();
        }
    }

    void close() {
        network.lingerers.remove(this);
        alarm.cancel();
        watch.forget();
        TcpSockets.close(socket);
    }
}
