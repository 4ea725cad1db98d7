package dev.weft;

import dev.weft.internal.wireup.DefaultConnectionRequest;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;

/**
 * A client's request to connect to a {@link Listener}, which must be accepted or rejected once. Any thread may read it
 * and {@linkplain #reject() reject} it. {@link Worker#accept} is a call on the accepting worker, so it must not overlap
 * another thread's use of that worker. The request is rejected automatically if the listener's handler throws before
 * answering it, or after {@code WEFT_CONNECT_TIMEOUT}.
 */
public sealed interface ConnectionRequest permits DefaultConnectionRequest {
    /** Returns the client's socket address. */
    InetSocketAddress remoteAddress();

    /** Returns the id that the client set with {@link EndpointOptions#withClientId}, or 0. */
    long clientId();

    /**
     * Returns the certificates with which the client has authenticated, its own first. The list is empty unless the context
     * has {@link TlsOptions}: a secret proves only that a peer belongs.
     */
    List<X509Certificate> peerCertificates();

    /**
     * Rejects the client, whose endpoint fails with {@link Status#REJECTED}. It does nothing if the request has been
     * answered.
     */
    void reject();
}
