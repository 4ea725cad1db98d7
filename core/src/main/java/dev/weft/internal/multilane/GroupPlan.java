package dev.weft.internal.multilane;

import dev.weft.internal.wire.WeftEntry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session's wire-up has found out that its group needs.
 *
 * @param resumeNanos how long it may be without a lane; 0 unless both ends resume
 * @param certificates those that a peer must show on each further lane
 * @param dials whether this end has connected the first lane, and so connects the others
 * @param listener where it has connected, if through a listener that may carry data
 * @param firstHost the address by which it has connected the first lane
 */
public record GroupPlan(
        String peerName,
        WeftEntry peer,
        long resumeNanos,
        List<X509Certificate> certificates,
        boolean dials,
        @Nullable InetSocketAddress listener,
        @Nullable InetAddress firstHost,
        boolean secured) {}
