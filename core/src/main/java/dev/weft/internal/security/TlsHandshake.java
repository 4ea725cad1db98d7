package dev.weft.internal.security;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * A worker's side of one handshake. It collects the peer's records and passes them to a {@link Negotiation}, so the worker
 * does no cryptography. A server makes no engine until a whole record has come.
 */
public final class TlsHandshake {
    /** Twice the longest handshake message that the JDK takes. */
    private static final int MOST_INPUT = 64 * 1024;

    /** Enough for that much in the smallest records that a peer can ask for. */
    private static final int MOST_RECORDS = 128;

    private static final byte[] NOTHING = {};

    /** What carries the handshake. Its methods are called from inside an event, and do not throw. */
    public interface Owner {
        void send(byte[] bytes);

        /** The peer has sent nothing beyond the handshake. The owner must take the engine or close the handshake. */
        void onEstablished(Credentials credentials);

        /** The handshake has closed itself. */
        void onFailed(Status reason);

        /** Comes before {@link #onFailed} if the peer does not speak TLS at all. */
        default void onPlaintext() {}
    }

    private final EventLoop loop;
    private final Role role;
    private final String peer;
    private final Owner owner;
    private final Negotiation negotiation;

    /** Whoever takes this to zero frees the engine: the worker holds one count, and a step holds another. */
    private final AtomicInteger users = new AtomicInteger(1);

    private volatile boolean closed;
    private boolean stepping;

    /** What has not been passed on, of which so much is whole records. */
    private byte[] input = NOTHING;

    private int inputLength;
    private int wholeLength;

    private int totalInput;
    private int totalRecords;

    /** Why no more input comes. It counts only after what came before, which may be an alert that says more. */
    private @Nullable Status end;

    /** @param peer names it in errors */
    public TlsHandshake(Security security, EventLoop loop, Role role, String peer, Owner owner) {
        this.loop = loop;
        this.role = role;
        this.peer = peer;
        this.owner = owner;
        negotiation = new Negotiation(security, role, peer);
    }

    /** Reports nothing before it returns. */
    public void start() {
        if (role.isClient()) {
            startStep();
        }
    }

    /** Tells whether it waits for a helper thread, and not for the peer. */
    public boolean isStepping() {
        return stepping;
    }

    public void onInput(byte[] bytes) {
        if (closed || end != null) {
            return;
        }
        totalInput += bytes.length;
        if (totalInput > MOST_INPUT) {
            fail(HandshakeFailures.of(peer, "it has sent over " + MOST_INPUT + " bytes"));
            return;
        }
        if (inputLength + bytes.length > input.length) {
            input = Arrays.copyOf(input, Math.max(inputLength + bytes.length, 2 * inputLength));
        }
        System.arraycopy(bytes, 0, input, inputLength, bytes.length);
        inputLength += bytes.length;
        findRecords();
        proceed();
    }

    public void onEnd(Status reason) {
        if (end == null) {
            end = reason;
            proceed();
        }
    }

    private void findRecords() {
        ByteBuffer bytes = ByteBuffer.wrap(input);
        while (!closed && inputLength - wholeLength >= Records.HEADER_LENGTH) {
            if (totalRecords == 0 && !Records.startsTls(input)) {
                owner.onPlaintext();
                fail(Status.AUTHENTICATION_FAILED.withDetail(peer + " does not use TLS, which this end requires. It"
                        + " lacks " + Security.SETTINGS + ", or is native UCX, an older Weft or another program"));
            } else if (!Records.isPlausible(bytes, wholeLength, Records.CHANGE_CIPHER_SPEC)
                    || (input[0] != Records.HANDSHAKE && input[0] != Records.ALERT && totalRecords == 0)
                    || totalRecords == MOST_RECORDS) {
                fail(HandshakeFailures.of(peer, "its records are malformed, or were changed on their way"));
            } else if (inputLength - wholeLength >= Records.length(bytes, wholeLength)) {
                wholeLength += Records.length(bytes, wholeLength);
                totalRecords++;
            } else {
                return;
            }
        }
    }

    private void proceed() {
        if (closed || stepping) {
            return;
        }
        if (wholeLength > 0) {
            startStep();
        } else if (end != null) {
            fail(end);
        }
    }

    private void startStep() {
        ByteBuffer records = ByteBuffer.wrap(input, 0, wholeLength);
        input = Arrays.copyOfRange(input, wholeLength, inputLength);
        inputLength = input.length;
        wholeLength = 0;
        stepping = true;
        users.incrementAndGet();
        loop.offload(
                () -> {
                    if (!closed) {
                        negotiation.step(records);
                    }
                    leave();
                },
                this::afterStep);
    }

    private void afterStep() {
        stepping = false;
        if (closed) {
            return;
        }
        byte[] output = negotiation.takeOutput();
        Status failure = negotiation.failure();
        Credentials credentials = negotiation.credentials();
        if (output.length > 0) {
            owner.send(output);
        }
        if (failure != null) {
            fail(failure);
        } else if (credentials == null || inputLength > 0) {
            proceed();
        } else if (end != null) {
            fail(end);
        } else {
            owner.onEstablished(credentials);
        }
    }

    private void fail(Status reason) {
        close();
        owner.onFailed(reason);
    }

    /** Hands the engine of an established connection to the caller. */
    SSLEngine takeEngine() {
        return negotiation.takeEngine();
    }

    /** Reports nothing more, and frees the engine. Closing twice is harmless. */
    public void close() {
        if (!closed) {
            closed = true;
            leave();
        }
    }

    private void leave() {
        if (users.decrementAndGet() == 0) {
            negotiation.close();
        }
    }
}
