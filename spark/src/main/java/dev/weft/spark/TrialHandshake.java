package dev.weft.spark;

import dev.weft.TlsOptions;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/** Finds out whether two ends with the same certificates would connect. It works in memory, so a driver opens no port. */
final class TrialHandshake {
    private static final int BUFFER_BYTES = 128 << 10;

    /** A handshake takes about twenty. */
    private static final int MAX_STEPS = 1000;

    private TrialHandshake() {}

    /** Throws unless the engines meet Weft's demands: TLS 1.3, and a trusted, current certificate at each end. */
    static void run(TlsOptions.EngineSource engines) throws SSLException, CertificateException {
        SSLEngine client = engines.newClientEngine("localhost", -1);
        SSLEngine server = engines.newServerEngine();
        client.setUseClientMode(true);
        server.setUseClientMode(false);
        server.setNeedClientAuth(true);
        for (SSLEngine engine : List.of(client, server)) {
            engine.setEnabledProtocols(new String[] {"TLSv1.3"});
            engine.beginHandshake();
        }
        ByteBuffer toClient = ByteBuffer.allocate(BUFFER_BYTES);
        ByteBuffer toServer = ByteBuffer.allocate(BUFFER_BYTES);
        ByteBuffer unused = ByteBuffer.allocate(BUFFER_BYTES);
        // The server is the last to finish.
        for (int steps = 0; server.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING; steps++) {
            if (steps == MAX_STEPS) {
                throw new SSLException("the handshake does not come to an end");
            }
            step(client, toClient, toServer, unused);
            step(server, toServer, toClient, unused);
        }
        // The JDK does not check the dates of a certificate that is itself in the trust store, but Weft does.
        for (SSLEngine engine : List.of(client, server)) {
            ((X509Certificate) engine.getSession().getPeerCertificates()[0]).checkValidity();
        }
    }

    private static void step(SSLEngine engine, ByteBuffer input, ByteBuffer output, ByteBuffer plaintext)
            throws SSLException {
        switch (engine.getHandshakeStatus()) {
            case NEED_TASK -> engine.getDelegatedTask().run();
            case NEED_WRAP -> engine.wrap(ByteBuffer.allocate(0), output);
            default -> {
                engine.unwrap(input.flip(), plaintext);
                input.compact();
            }
        }
    }
}
