package dev.weft.internal.transport.mailbox;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.UnixSocket;
import dev.weft.internal.memory.shared.MemoryFile;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.ring.RingLayout;

/**
 * The connecting side of the handshake. It waits for no reply: once the handshake is sent, the kernel holds the memory
 * for the peer. So connecting finishes within the call that starts it, unless the peer's backlog is full.
 */
final class MailboxConnector {
    private static final long RETRY_NANOS = 5_000_000;

    private final MailboxContext context;
    private final String name;
    private final RingLayout layout;
    private final UnixSocket socket;
    private final MemoryFile file;
    private final Resources.Entry fileResource;
    private final MailboxConnection connection;
    private final EventLoop.Timer retryTimer;
    private final long startNanos;

    private MailboxConnector(MailboxContext context, String name, RingLayout layout, UnixSocket socket) {
        this.context = context;
        this.name = name;
        this.layout = layout;
        this.socket = socket;
        this.file = createMemory(layout);
        this.fileResource = context.loop().resources().add(file::close);
        try {
            this.connection = new MailboxConnection(context, socket, file, layout, 0);
        } catch (WeftException failure) {
            fileResource.release();
            throw failure;
        }
        this.retryTimer = context.loop().newTimer(this::retry);
        this.startNanos = context.loop().nanoTime();
        connection.setConnector(this);
    }

    /** @throws WeftException if it fails at once */
    static Lane connect(MailboxContext context, long uuid, RingLayout layout) {
        String name = Handshake.socketName(uuid);
        UnixSocket socket = UnixSocket.open(context.loop());
        MailboxConnector connector = null;
        try {
            // Connecting first spares an attempt on a peer of another host the cost of creating memory.
            boolean connected = socket.connect(name);
            connector = new MailboxConnector(context, name, layout, socket);
            connector.afterAttempt(connected);
            return connector.connection.lane();
        } catch (WeftException failure) {
            if (connector != null) {
                connector.connection.lane().close();
            }
            socket.close();
            throw failure;
        }
    }

    /**
     * Creates the memory for a pair of lanes.
     *
     * @throws WeftException if the kernel refuses
     */
    static MemoryFile createMemory(RingLayout layout) {
        return MemoryFile.createSealed("weft-mailbox", layout.length());
    }

    /** Frees what only connecting needs. */
    void close() {
        retryTimer.cancel();
        fileResource.release();
    }

    private void retry() {
        try {
            afterAttempt(socket.connect(name));
        } catch (WeftException failure) {
            connection.lane().end(failure.status());
        }
    }

    private void afterAttempt(boolean connected) {
        if (connected) {
            sendHandshake();
        } else if (context.loop().nanoTime() - startNanos < context.connectTimeoutNanos()) {
            retryTimer.start(RETRY_NANOS);
        } else {
            throw new WeftException(Status.TIMED_OUT.withDetail("the peer's backlog of connections stayed full"));
        }
    }

    private void sendHandshake() {
        int peerProcess = socket.authenticatePeer();
        boolean sent = socket.send(Handshake.of(layout).toBytes(), file);
        close();
        // The socket is read even if the peer has hung up already, because it may have left a RejectReason there.
        connection.start(peerProcess);
        if (sent) {
            connection.lane().open();
        }
    }
}
