package dev.weft.internal.wireup;

import dev.weft.ConnectionRequest;
import dev.weft.Listener;
import dev.weft.Status;
import dev.weft.internal.config.Keys;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.MalformedException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A {@link Listener}. Only a call whose first message is a well-formed request reaches the handler. */
public final class SocketListener implements Listener {
    private final Connector connector;
    private final Hub hub;
    private final Consumer<ConnectionRequest> handler;
    private final ConnectionManager.ListenSocket line;
    private final InetSocketAddress address;
    private final Set<Caller> callers = new LinkedHashSet<>();
    private boolean closed;

    @SuppressWarnings("this-escape")
    SocketListener(Connector connector, InetSocketAddress address, Consumer<ConnectionRequest> handler) {
        this.connector = connector;
        this.handler = handler;
        hub = connector.hub;
        line = connector.fabric.connectionManager().listen(address, call -> callers.add(new Caller(call)));
        this.address = line.address();
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public void close() {
        Guard.Token token = hub.guard.enterEvenIfClosed();
        try {
            shutDown();
        } finally {
            token.exit();
        }
    }

    void shutDown() {
        if (!closed) {
            closed = true;
            line.close();
            List.copyOf(callers).forEach(Caller::dismiss);
            connector.forget(this);
        }
    }

    /** One call, from its arrival until it has been answered. */
    private final class Caller implements ControlConnection.Events {
        private final ControlConnection call;
        private final EventLoop.Timer deadline;
        private @Nullable WaitingClient client;

        Caller(ControlConnection call) {
            this.call = call;
            deadline = connector.fabric.loop().schedule(hub.settings.get(Keys.CONNECT_TIMEOUT), this::dismiss);
            call.bind(this);
        }

        @Override
        public void onMessage(int status, byte[] data) {
            ControlMessage request;
            try {
                request = ControlMessage.parse(data);
                Connection.checkErrorMode(request.errorMode());
            } catch (MalformedException stray) {
                hub.log.warnRarely("stray call", "dropped a call to " + address + ": " + stray.getMessage());
                dismiss();
                return;
            }
            WaitingClient waiting = new WaitingClient(request, call);
            client = waiting;
            hub.callbacks.defer(() -> offer(waiting));
        }

        private void offer(WaitingClient waiting) {
            if (!waiting.isAnswered() && !hub.callbacks.call(handler, waiting)) {
                waiting.reject();
            }
            // One that is answered later, on any thread, is forgotten at its deadline.
            if (waiting.isAnswered()) {
                dismiss();
            }
        }

        @Override
        public void onClosed(Status reason) {
            dismiss();
        }

        void dismiss() {
            deadline.cancel();
            callers.remove(this);
            if (client != null) {
                client.expire();
            } else {
                call.close();
            }
        }
    }
}
