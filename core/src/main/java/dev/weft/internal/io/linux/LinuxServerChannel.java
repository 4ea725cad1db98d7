package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ServerChannel;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.InetSockets;
import java.net.InetSocketAddress;

/** A listening TCP socket, which turns accepted descriptors into channels. */
final class LinuxServerChannel implements ServerChannel, Acceptor.Events {
    private final InetSocketAddress address;
    private final Handler handler;
    private final Acceptor acceptor;

    /** @throws WeftException if the socket cannot be watched, which closes it */
    LinuxServerChannel(EpollEventLoop loop, int socket, InetSocketAddress address, Handler handler) {
        this.address = address;
        this.handler = handler;
        this.acceptor = new Acceptor(loop, socket, this);
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public boolean hasRoom() {
        return handler.hasRoom();
    }

    @Override
    public void onAccepted(int socket) {
        InetSocketAddress remote = InetSockets.remoteAddress(socket);
        if (remote == null) {
            // It was reset while in the backlog.
            Descriptors.close(socket);
            return;
        }
        ByteChannel channel;
        try {
            channel = new LinuxChannel(socket);
        } catch (WeftException noMemory) {
            handler.onStalled(noMemory.status().detail());
            return;
        }
        handler.onAccepted(channel, remote);
    }

    @Override
    public void onStalled(String reason) {
        handler.onStalled(reason);
    }

    @Override
    public void close() {
        acceptor.close();
    }
}
