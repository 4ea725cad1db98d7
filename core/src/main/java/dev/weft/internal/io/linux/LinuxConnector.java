package dev.weft.internal.io.linux;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.InetSockets;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;

/** A non-blocking {@code connect}, which has finished when its socket becomes writable. */
final class LinuxConnector implements ChannelConnector, EpollEventLoop.Handler {
    private final int socket;
    private final InetSocketAddress target;
    private final ChannelConnector.Handler handler;
    private final EpollKey watch;
    private boolean finished;

    /**
     * Starts connecting.
     *
     * @param socket or the negated errno with which opening it failed
     * @throws WeftException if it fails at once, which leaves the socket open
     */
    LinuxConnector(EpollEventLoop loop, int socket, InetSocketAddress target, ChannelConnector.Handler handler) {
        this.socket = socket;
        this.target = target;
        this.handler = handler;
        int result = socket < 0 ? socket : InetSockets.connect(socket, target);
        if (result < 0 && result != -Errno.EINPROGRESS) {
            throw new WeftException(failure(result));
        }
        watch = loop.watch(socket, EpollEventLoop.WRITABLE, this).owning(Descriptors::close);
        loop.pollSoon();
    }

    @Override
    public void onReady(int events) {
        int error = Sockets.takeError(socket);
        InetSocketAddress local = InetSockets.localAddress(socket);
        // With nothing listening on an ephemeral port, the kernel may pick that very port and connect it to itself.
        if (error < 0 || local == null || local.equals(target)) {
            cancel();
            handler.onFailed(failure(error < 0 ? error : -Errno.ECONNREFUSED));
            return;
        }
        finished = true;
        watch.forget();
        ByteChannel channel;
        try {
            channel = new LinuxChannel(socket);
        } catch (WeftException noMemory) {
            handler.onFailed(noMemory.status());
            return;
        }
        handler.onConnected(channel, local);
    }

    @Override
    public void cancel() {
        if (!finished) {
            finished = true;
            watch.forget();
            Descriptors.close(socket);
        }
    }

    private Status failure(int result) {
        return Errno.status("cannot connect to " + SocketAddresses.describe(target), result);
    }
}
