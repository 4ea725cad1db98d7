package dev.weft.internal.transport.mailbox;

import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.linux.UnixServerSocket;
import dev.weft.internal.io.linux.UnixSocket;
import dev.weft.internal.memory.shared.MemoryFile;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.ring.RingLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The accepting side of the handshake. A socket becomes a lane only once its user, handshake and memory are checked. */
final class MailboxAcceptor {
    private final MailboxContext context;
    private final Fabric.Host host;
    private final Set<PendingConnection> pending = new HashSet<>();
    private final UnixServerSocket server;

    /** An accepted socket whose handshake has not arrived yet. */
    private final class PendingConnection {
        private final UnixSocket socket;
        private final int peerProcess;
        private final EventLoop.Timer timeout;

        PendingConnection(UnixSocket socket, int peerProcess) {
            this.socket = socket;
            this.peerProcess = peerProcess;
            this.timeout = context.loop().newTimer(this::onTimeout);
            socket.watch(this::onReadable);
            timeout.start(context.connectTimeoutNanos());
            pending.add(this);
        }

        void onReadable() {
            UnixSocket.Message message = socket.receive(Handshake.LENGTH);
            if (message == null) {
                return;
            }
            stopWaiting();
            if (message.bytes().length == 0) {
                socket.close();
                return;
            }
            MailboxConnection connection;
            try (MemoryFile _ = message.file()) {
                connection = acceptOrReject(socket, peerProcess, message);
            }
            if (connection != null) {
                host.acceptor().accept(connection.lane());
            }
        }

        private void onTimeout() {
            stopWaiting();
            reject(socket, RejectReason.TIMEOUT);
        }

        void stopWaiting() {
            timeout.cancel();
            pending.remove(this);
        }
    }

    /** @throws WeftException if the worker's socket cannot be opened */
    MailboxAcceptor(MailboxContext context, Fabric.Host host) {
        this.context = context;
        this.host = host;
        this.server = new UnixServerSocket(
                context.loop(),
                Handshake.socketName(host.uuid()),
                this::onAccepted,
                why -> context.log().warnRarely("mailbox accept", "Cannot accept mailbox connections for now: " + why));
    }

    void close() {
        server.close();
        for (PendingConnection connection : new ArrayList<>(pending)) {
            connection.stopWaiting();
            connection.socket.close();
        }
    }

    private void onAccepted(UnixSocket socket) {
        RejectReason reason = RejectReason.USER;
        PendingConnection connection;
        try {
            int peerProcess = socket.authenticatePeer();
            reason = RejectReason.RESOURCES;
            connection = new PendingConnection(socket, peerProcess);
        } catch (WeftException failure) {
            reject(socket, reason);
            return;
        }
        // The handshake has usually arrived already.
        connection.onReadable();
    }

    /** Returns null if it has rejected the connection. */
    private @Nullable MailboxConnection acceptOrReject(UnixSocket socket, int peerProcess, UnixSocket.Message message) {
        Handshake handshake = Handshake.parse(message.bytes());
        if (message.bytes().length != Handshake.LENGTH
                || handshake.version() != RingLayout.VERSION
                || !RingLayout.isBulkLength(handshake.bulkLength())) {
            reject(socket, RejectReason.HANDSHAKE);
            return null;
        }
        RingLayout layout = new RingLayout(handshake.bulkLength());
        MemoryFile file = message.file();
        if (file == null || !file.isSealedAt(layout.length())) {
            reject(socket, file == null && message.fileDropped() ? RejectReason.DESCRIPTORS : RejectReason.MEMORY);
            return null;
        }
        MailboxConnection connection = null;
        try {
            connection = new MailboxConnection(context, socket, file, layout, 1);
            connection.start(peerProcess);
            connection.lane().open();
            return connection;
        } catch (WeftException failure) {
            reject(socket, RejectReason.RESOURCES, failure.status().detail());
            if (connection != null) {
                connection.lane().close();
            }
            return null;
        }
    }

    private void reject(UnixSocket socket, RejectReason reason) {
        reject(socket, reason, reason.description);
    }

    private void reject(UnixSocket socket, RejectReason reason, String detail) {
        try {
            socket.writeByte(reason.code);
        } catch (WeftException unsent) {
            // The peer still sees the hang-up, though not the reason.
        }
        socket.close();
        String message = "Refused a mailbox connection: " + detail;
        if (reason == RejectReason.USER) {
            // This is normal: another user's worker goes on to try TCP.
            context.log().debug(message);
        } else {
            context.log().warnRarely("mailbox " + reason, message);
        }
    }
}
