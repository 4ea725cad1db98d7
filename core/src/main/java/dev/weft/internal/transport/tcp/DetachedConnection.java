package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.util.Cleanup;
import dev.weft.internal.util.SocketAddresses;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicBoolean;

/** A control connection on its way from one worker to another. If it becomes unreachable, its channel is closed. */
final class DetachedConnection implements ControlConnection.Detached {
    private final ControlSocket socket;
    private final AtomicBoolean untaken = new AtomicBoolean(true);
    private final Cleaner.Cleanable cleanup;

    DetachedConnection(ControlSocket socket) {
        this.socket = socket;
        AtomicBoolean abandoned = untaken;
        cleanup = Cleanup.register(this, () -> {
            if (abandoned.get()) {
                socket.close();
            }
        });
    }

    /** Returns whether the socket is now the caller's. */
    private boolean take() {
        try {
            return untaken.getAndSet(false);
        } finally {
            Reference.reachabilityFence(this);
            cleanup.clean();
        }
    }

    @Override
    public ControlConnection attach(ConnectionManager connectionManager) {
        if (!take()) {
            throw new IllegalStateException(
                    "the connection from " + SocketAddresses.describe(socket.remote) + " was already taken");
        }
        try {
            if (connectionManager instanceof TcpConnectionManager tcp) {
                return TcpControlConnection.adopt(tcp.stack, socket);
            }
            throw new WeftException(Status.UNSUPPORTED.withDetail("that worker does not take connections over TCP"));
        } catch (WeftException failure) {
            socket.close();
            throw failure;
        }
    }

    @Override
    public void reject(int status) {
        if (take()) {
            socket.add(status, new byte[0]);
            socket.write();
            socket.close();
        }
    }
}
