package dev.weft.internal.wireup;

import dev.weft.ConnectionRequest;
import dev.weft.Listener;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.PlainClient;
import dev.weft.internal.transport.PlainClients;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.MalformedException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A {@link Listener}. Only a client whose first message is a well-formed request reaches the handler. */
public final class DefaultListener implements Listener {
    private final Connector connector;
    private final WorkerState worker;
    private final Consumer<ConnectionRequest> handler;
    private final ConnectionManager.ListenSocket socket;
    private final InetSocketAddress address;
    private final Set<PendingClient> clients = new LinkedHashSet<>();
    private boolean closed;

    @SuppressWarnings("this-escape")
    DefaultListener(
            Connector connector,
            InetSocketAddress address,
            Consumer<ConnectionRequest> handler,
            long silenceNanos,
            @Nullable Consumer<PlainClient> plainHandler) {
        this.connector = connector;
        this.handler = handler;
        worker = connector.worker;
        ConnectionManager manager = connector.fabric.connectionManager();
        Consumer<ControlConnection> acceptor = control -> clients.add(new PendingClient(control));
        socket = plainHandler == null
                ? manager.listen(address, acceptor)
                : manager.listen(
                        address,
                        acceptor,
                        new PlainClients(
                                silenceNanos, DefaultListener::isRequest, client -> offer(client, plainHandler)));
        this.address = socket.address();
        worker.log.debug("Listening at " + this.address);
    }

    private static boolean isJoin(int status, byte[] data) {
        return status == GroupJoin.CONTROL_STATUS && data.length >= GroupJoin.LENGTH;
    }

    private static boolean isRequest(int status, byte[] data) {
        if (status != 0) {
            return isJoin(status, data) && data.length == GroupJoin.LENGTH;
        }
        try {
            var _ = ControlMessage.parse(data);
            return true;
        } catch (MalformedException other) {
            return false;
        }
    }

    private void offer(PlainClient client, Consumer<PlainClient> plainHandler) {
        worker.requests.callbacks.defer(() -> {
            if (closed || !worker.requests.callbacks.call(plainHandler, client)) {
                client.drop();
            }
        });
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void close() {
        OwnershipGuard.Token token = worker.requests.guard.enterEvenIfClosed();
        try {
            shutDown();
        } finally {
            token.exit();
        }
    }

    void shutDown() {
        if (!closed) {
            closed = true;
            socket.close();
            List.copyOf(clients).forEach(PendingClient::drop);
            connector.forget(this);
        }
    }

    /** A client's control connection, from its arrival until it is accepted or rejected. */
    private final class PendingClient implements ControlConnection.Events {
        private final ControlConnection control;
        private final EventLoop.Timer deadline;
        private @Nullable DefaultConnectionRequest client;

        PendingClient(ControlConnection control) {
            this.control = control;
            deadline = connector.fabric.loop().schedule(worker.settings.get(Keys.CONNECT_TIMEOUT), this::drop);
            control.bind(this);
        }

        @Override
        public void onMessage(int status, byte[] data) {
            if (isJoin(status, data)) {
                connector.groups.onJoin(control, GroupJoin.parse(data));
                drop();
                return;
            }
            ControlMessage request;
            try {
                request = ControlMessage.parse(data);
                Connection.checkErrorMode(request.errorMode());
            } catch (MalformedException stray) {
                worker.log.warnRarely("stray client", "dropped a connection to " + address + ": " + stray.getMessage());
                drop();
                return;
            }
            DefaultConnectionRequest waiting = new DefaultConnectionRequest(request, control, worker.log);
            client = waiting;
            worker.log.debug(waiting.remoteAddress() + " asks the listener at " + address + " to connect");
            worker.requests.callbacks.defer(() -> offer(waiting));
        }

        private void offer(DefaultConnectionRequest waiting) {
            if (!waiting.isAnswered() && !worker.requests.callbacks.call(handler, waiting)) {
                waiting.reject();
            }
            // One that is answered later, on any thread, is forgotten at its deadline.
            if (waiting.isAnswered()) {
                drop();
            }
        }

        @Override
        public void onClosed(Status reason) {
            drop();
        }

        void drop() {
            deadline.cancel();
            clients.remove(this);
            if (client != null) {
                client.expire();
            } else {
                control.close();
            }
        }
    }
}
