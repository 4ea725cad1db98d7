package dev.weft.bench.peer;

import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslProvider;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;

/** Finds out what this process's TLS handshakes have agreed on. */
final class Handshakes {
    static final String PROTOCOL = "TLSv1.3";
    static final String CIPHER_SUITE = "TLS_AES_128_GCM_SHA256";

    /** The JDK logs each handshake here, which also shows those of the engines that Weft makes for a secret. */
    private static final Logger JDK_EVENTS = Logger.getLogger("jdk.event.security");

    private record Outcome(SslProvider provider, String protocol, String cipherSuite) {}

    private final SslProvider provider;
    private final Set<Outcome> logged = ConcurrentHashMap.newKeySet();
    private final Set<SSLEngine> nativeEngines = ConcurrentHashMap.newKeySet();

    Handshakes(SslProvider provider) {
        this.provider = provider;
        JDK_EVENTS.setLevel(Level.FINE);
        JDK_EVENTS.setFilter(event -> {
            if (event.getMessage().contains("TLSHandshake:")) {
                // The peer's host and port come first.
                Object[] values = event.getParameters();
                logged.add(new Outcome(SslProvider.JDK, String.valueOf(values[2]), String.valueOf(values[3])));
            }
            return false;
        });
    }

    /** Returns whose engines the handshakes should use. */
    SslProvider provider() {
        return provider;
    }

    SSLEngine watch(SSLEngine engine) {
        if (engine instanceof ReferenceCountedOpenSslEngine) {
            nativeEngines.add(engine);
        }
        return engine;
    }

    void forget(SSLEngine engine) {
        nativeEngines.remove(engine);
    }

    /** Throws unless there has been a handshake, and all have had the expected outcome. */
    void check() {
        Set<Outcome> found = new HashSet<>(logged);
        for (SSLEngine engine : nativeEngines) {
            SSLSession session = engine.getSession();
            found.add(new Outcome(SslProvider.OPENSSL_REFCNT, session.getProtocol(), session.getCipherSuite()));
        }
        Outcome expected = new Outcome(provider, PROTOCOL, CIPHER_SUITE);
        if (!found.equals(Set.of(expected))) {
            throw new IllegalStateException(
                    "the connection should be secured with " + expected + ", but the handshakes were " + found);
        }
    }
}
