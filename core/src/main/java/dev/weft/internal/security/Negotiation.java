package dev.weft.internal.security;

import dev.weft.Status;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Runs an engine through its handshake and the {@link Greeting}. A step takes milliseconds, and the first in a JVM far
 * longer, so it runs on a helper thread. The worker reads its outcome afterwards.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each step allocates its own scratch buffer.
final class Negotiation {
    /** Far more than any handshake needs. It stops an engine that makes no progress. */
    private static final int MOST_CALLS_PER_STEP = 4096;

    private final Security security;
    private final Role role;
    private final String peer;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream(0);
    private final ByteArrayOutputStream greeting = new ByteArrayOutputStream(0);

    private @Nullable SSLEngine engine;
    private boolean begun;
    private @Nullable Credentials credentials;
    private @Nullable Status failure;

    Negotiation(Security security, Role role, String peer) {
        this.security = security;
        this.role = role;
        this.peer = peer;
    }

    /** Takes whole records, and goes on until it needs more. It does not throw. */
    void step(ByteBuffer records) {
        ByteBuffer scratch = ByteBuffer.allocate(Records.ENGINE_ROOM);
        try {
            if (engine == null) {
                engine = Objects.requireNonNull(security.newEngine(role), "the engine source returned null");
                security.configure(engine, role);
                engine.beginHandshake();
                begun = true;
            }
            advance(engine, records, scratch);
            if (credentials != null && records.hasRemaining()) {
                failure = explainSurplus(engine, records, scratch);
            }
        } catch (Exception | Error thrown) {
            // The user's key manager, trust manager and engine source run here, and may throw anything.
            failure = begun
                    ? HandshakeFailures.explain(thrown, peer, security.usesSecret())
                    : HandshakeFailures.ofEngineSource(thrown, peer);
            sendAlert(scratch);
        }
    }

    private void advance(SSLEngine running, ByteBuffer records, ByteBuffer scratch)
            throws SSLException, CertificateException {
        for (int calls = 0; credentials == null && failure == null; calls++) {
            if (calls == MOST_CALLS_PER_STEP) {
                throw new SSLException("it does not come to an end");
            }
            SSLEngineResult.HandshakeStatus status = running.getHandshakeStatus();
            if (status == SSLEngineResult.HandshakeStatus.NEED_TASK) {
                runTasks(running);
            } else if (status == SSLEngineResult.HandshakeStatus.NEED_WRAP) {
                requireOpen(wrap(running, ByteBuffer.allocate(0), scratch));
            } else if (status == SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING && !role.isClient()) {
                greet(running, scratch);
            } else if (records.hasRemaining()) {
                unwrap(running, records, scratch);
            } else if (!goesOnWithoutInput(running, scratch)) {
                return;
            }
        }
    }

    /** After a task or an alert, Netty's engine says that it needs input, and yet goes on or throws in its next call. */
    private boolean goesOnWithoutInput(SSLEngine running, ByteBuffer scratch) throws SSLException {
        SSLEngineResult.HandshakeStatus before = running.getHandshakeStatus();
        SSLEngineResult result = wrap(running, ByteBuffer.allocate(0), scratch);
        requireOpen(result);
        return result.bytesProduced() > 0 || running.getHandshakeStatus() != before;
    }

    /** The client waits for the greeting, and the server then waits for the client. So only a close may follow either. */
    private Status explainSurplus(SSLEngine running, ByteBuffer records, ByteBuffer scratch) throws SSLException {
        return running.unwrap(records, scratch.clear()).getStatus() == SSLEngineResult.Status.CLOSED
                ? Status.CONNECTION_RESET.withDetail(peer + " closed the connection")
                : HandshakeFailures.of(peer, "it has sent more before its turn");
    }

    static void runTasks(SSLEngine engine) {
        for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
            task.run();
        }
    }

    private SSLEngineResult wrap(SSLEngine running, ByteBuffer plaintext, ByteBuffer scratch) throws SSLException {
        SSLEngineResult result = running.wrap(plaintext, scratch.clear());
        output.write(scratch.array(), 0, scratch.position());
        return result;
    }

    /** It passes on one record at a time, since some engines take all that they are given. */
    private void unwrap(SSLEngine running, ByteBuffer records, ByteBuffer scratch)
            throws SSLException, CertificateException {
        ByteBuffer record = records.slice(records.position(), Records.length(records, records.position()));
        requireOpen(running.unwrap(record, scratch.clear()));
        if (record.position() > 0) {
            records.position(records.position() + record.limit());
        }
        if (scratch.position() > 0) {
            if (!role.isClient() || greeting.size() + scratch.position() > Greeting.LONGEST) {
                throw Greeting.notWeft();
            }
            greeting.write(scratch.array(), 0, scratch.position());
            Greeting whole = Greeting.parse(greeting.toByteArray());
            if (whole != null) {
                onGreeting(running, whole);
            }
        }
    }

    private static void requireOpen(SSLEngineResult result) throws SSLException {
        if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
            throw new SSLException("it has given up, and its log may say why");
        }
        if (result.getStatus() != SSLEngineResult.Status.OK) {
            throw new SSLException("the engine has stopped, with the status " + result.getStatus());
        }
    }

    private void greet(SSLEngine running, ByteBuffer scratch) throws SSLException, CertificateException {
        List<X509Certificate> certificates;
        try {
            certificates = verifiedCertificates(running);
        } catch (CertificateException outOfDate) {
            send(running, new Greeting(false, 0, new Token(0, 0), null), scratch);
            throw outOfDate;
        }
        Token token = security.newToken();
        send(running, new Greeting(true, role.uuid(), token, role.address()), scratch);
        credentials = new Credentials(certificates, token);
    }

    private void send(SSLEngine running, Greeting own, ByteBuffer scratch) throws SSLException {
        ByteBuffer bytes = ByteBuffer.wrap(own.toBytes());
        for (int calls = 0; bytes.hasRemaining(); calls++) {
            if (calls == Greeting.LONGEST) {
                throw new SSLException("the engine takes no data");
            }
            requireOpen(wrap(running, bytes, scratch));
        }
    }

    private void onGreeting(SSLEngine running, Greeting server) throws SSLException, CertificateException {
        List<X509Certificate> certificates = verifiedCertificates(running);
        if (!server.admitted()) {
            failure =
                    HandshakeFailures.of(peer, "it says that this end's certificate has expired, or is not valid yet");
        } else if (server.isReflectedTo(role)) {
            failure = HandshakeFailures.of(peer, "the connection was reflected back to this very worker");
        } else {
            credentials = new Credentials(certificates, server.token());
        }
    }

    /** Checks what an engine may have let pass: its settings may not have taken effect, and its sessions may be old. */
    private List<X509Certificate> verifiedCertificates(SSLEngine running) throws SSLException, CertificateException {
        SSLSession session = running.getSession();
        if (!session.getProtocol().equals(Security.PROTOCOL)) {
            throw new SSLException("unsupported_protocol " + session.getProtocol());
        }
        List<X509Certificate> chain = Arrays.stream(session.getPeerCertificates())
                .map(X509Certificate.class::cast)
                .toList();
        // The JDK does not check the dates of a certificate that is itself in the trust store.
        chain.getFirst().checkValidity();
        return security.usesSecret() ? List.of() : chain;
    }

    private void sendAlert(ByteBuffer scratch) {
        if (engine == null) {
            return;
        }
        try {
            engine.closeOutbound();
            // What was queued before the failure comes first.
            for (int calls = 0; calls < Greeting.LONGEST; calls++) {
                if (wrap(engine, ByteBuffer.allocate(0), scratch).bytesProduced() == 0) {
                    return;
                }
            }
        } catch (SSLException | RuntimeException broken) {
            // The peer still sees the connection end, though not why.
        }
    }

    /** Returns the bytes to send, once. */
    byte[] takeOutput() {
        byte[] bytes = output.toByteArray();
        output.reset();
        return bytes;
    }

    /** Returns null until it has succeeded. */
    @Nullable
    Credentials credentials() {
        return credentials;
    }

    @Nullable
    Status failure() {
        return failure;
    }

    /** Hands the engine over to the caller. */
    SSLEngine takeEngine() {
        SSLEngine taken = Objects.requireNonNull(engine);
        engine = null;
        return taken;
    }

    void close() {
        if (engine != null) {
            security.release(takeEngine());
        }
    }
}
