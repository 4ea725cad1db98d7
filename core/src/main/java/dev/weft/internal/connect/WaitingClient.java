package dev.weft.internal.connect;

import dev.weft.ConnectionRequest;
import dev.weft.Status;
import dev.weft.internal.transport.Call;
import dev.weft.internal.wire.CallMessage;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A {@link ConnectionRequest}: a call that belongs to no worker until one accepts it. */
public final class WaitingClient implements ConnectionRequest {
    final CallMessage request;
    final InetSocketAddress localAddress;

    private final InetSocketAddress remoteAddress;
    private Call.@Nullable Parked parked;
    private boolean answeredByUser;

    WaitingClient(CallMessage request, Call call) {
        this.request = request;
        localAddress = call.localAddress();
        remoteAddress = call.remoteAddress();
        parked = call.park();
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
            parked.dismiss(Status.REJECTED.code());
            parked = null;
        }
    }

    synchronized boolean isAnswered() {
        return parked == null;
    }

    /** Returns the call, or null if it has expired. */
    synchronized Call.@Nullable Parked take() {
        if (answeredByUser) {
            throw new IllegalStateException("the connection request has been answered already");
        }
        answeredByUser = true;
        Call.Parked call = parked;
        parked = null;
        return call;
    }
}
