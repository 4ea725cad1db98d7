package dev.weft.internal.wireup;

import dev.weft.ConnectionRequest;
import dev.weft.Status;
import dev.weft.internal.config.Log;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.wire.ControlMessage;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link ConnectionRequest}: a control connection that belongs to no worker until one accepts it. */
public final class DefaultConnectionRequest implements ConnectionRequest {
    final ControlMessage request;
    final InetSocketAddress localAddress;
    final @Nullable Credentials credentials;

    private final InetSocketAddress remoteAddress;
    private ControlConnection.@Nullable Detached detached;
    private final Log log;
    private boolean answeredByUser;

    DefaultConnectionRequest(ControlMessage request, ControlConnection control, Log log) {
        this.log = log;
        this.request = request;
        localAddress = control.localAddress();
        credentials = control.credentials();
        remoteAddress = control.remoteAddress();
        detached = control.detach();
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
    public List<X509Certificate> peerCertificates() {
        return credentials == null ? List.of() : credentials.certificates();
    }

    @Override
    public synchronized void reject() {
        answeredByUser = true;
        expire();
    }

    synchronized void expire() {
        if (detached != null) {
            log.debug("Refused " + remoteAddress
                    + (answeredByUser
                            ? ", since the program has rejected it or its handler has thrown"
                            : ", since it was not accepted before WEFT_CONNECT_TIMEOUT or the listener's close"));
            detached.reject(Status.REJECTED.code());
            detached = null;
        }
    }

    synchronized boolean isAnswered() {
        return detached == null;
    }

    /** Returns the control connection, or null if it has expired. */
    synchronized ControlConnection.@Nullable Detached take() {
        if (answeredByUser) {
            throw new IllegalStateException("the connection request has been answered already");
        }
        answeredByUser = true;
        ControlConnection.Detached control = detached;
        detached = null;
        return control;
    }
}
