package dev.weft.internal.wireup;

import dev.weft.ConnectionRequest;
import dev.weft.Status;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.wire.ControlMessage;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A {@link ConnectionRequest}: a call that belongs to no worker until one accepts it. */
public final class WaitingClient implements ConnectionRequest {
    final ControlMessage request;
    final InetSocketAddress localAddress;

    private final InetSocketAddress remoteAddress;
    private ControlConnection.@Nullable Detached parked;
    private boolean answeredByUser;

    WaitingClient(ControlMessage request, ControlConnection call) {
        this.request = request;
        localAddress = call.localAddress();
        remoteAddress = call.remoteAddress();
        parked = call.detach();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public long clientId() {
        return request.address().clientId();
    }

    @Override
    public synchronized void reject() {
        answeredByUser = true;
        expire();
    }

    synchronized void expire() {
        if (parked != null) {
            parked.reject(Status.REJECTED.code());
            parked = null;
        }
    }

    synchronized boolean isAnswered() {
        return parked == null;
    }

    /** Returns the call, or null if it has expired. */
    synchronized ControlConnection.@Nullable Detached take() {
        if (answeredByUser) {
            throw new IllegalStateException("the connection request has been answered already");
        }
        answeredByUser = true;
        ControlConnection.Detached call = parked;
        parked = null;
        return call;
    }
}
