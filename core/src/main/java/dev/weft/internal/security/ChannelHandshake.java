package dev.weft.internal.security;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.PendingOutput;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import org.jspecify.annotations.Nullable;

/** Runs a handshake on a channel, which it owns meanwhile. It has no deadline of its own. */
public final class ChannelHandshake implements ByteChannel.Handler, TlsHandshake.Owner {
    private static final int READ_LENGTH = 8192;

    /** Gets exactly one call, from inside an event, unless the handshake is closed first. */
    public interface Handler {
        /** Hands over a channel that is not registered. */
        void onSecured(TlsChannel channel);

        /** The channel has been closed. */
        void onFailed(Status reason);
    }

    private final Security security;
    private final ByteChannel channel;
    private final String peer;
    private final byte[] refusal;
    private final Handler handler;
    private final TlsHandshake handshake;
    private final PendingOutput output = new PendingOutput();

    /** Is set once only the output is left to write. */
    private @Nullable Credentials credentials;

    private boolean needsMark;
    private boolean inputEnded;
    private boolean hasSeenPlaintext;
    private boolean hasSent;
    private boolean hasReceived;
    private boolean finished;

    /**
     * Starts it.
     *
     * @param refusal what to tell a peer that does not speak TLS
     * @throws WeftException if the channel cannot be served, which leaves it open
     */
    @SuppressWarnings("this-escape")
    public ChannelHandshake(
            Security security,
            EventLoop loop,
            Role role,
            ByteChannel channel,
            String peer,
            byte[] refusal,
            Handler handler) {
        this.security = security;
        this.channel = channel;
        this.peer = peer;
        this.refusal = refusal;
        needsMark = role.isClient();
        this.handler = handler;
        handshake = new TlsHandshake(security, loop, role, peer, this);
        channel.register(loop, this);
        handshake.start();
    }

    public boolean hasSeenPlaintext() {
        return hasSeenPlaintext;
    }

    /** Tells whether the peer has had to wait for this end since the last call. */
    public boolean hasKeptPeerWaiting() {
        boolean kept = hasSent || handshake.isStepping();
        hasSent = false;
        return kept;
    }

    @Override
    public void onReady(int events) {
        write();
        if (credentials != null) {
            finishIfWritten(credentials);
        } else if (!inputEnded && !finished) {
            read();
        }
    }

    private void read() {
        try (Scratch bytes = Scratch.of(READ_LENGTH)) {
            long count = channel.read(bytes.address(), READ_LENGTH);
            if (count > 0) {
                onInput(Memory.getBytes(bytes.address(), (int) count));
            } else if (count < 0) {
                inputEnded = true;
                updateInterest();
                handshake.onEnd(
                        count == ByteChannel.TIMED_OUT
                                ? channel.lastError("the TLS handshake with " + peer + " failed")
                                : closedByPeer());
            }
        } catch (WeftException noMemory) {
            onFailed(noMemory.status());
        }
    }

    /** Takes bytes that have been read from the channel. */
    public void onInput(byte[] bytes) {
        if (bytes.length > 0) {
            hasReceived = true;
            handshake.onInput(bytes);
        }
    }

    private Status closedByPeer() {
        return Status.CONNECTION_RESET.withDetail(peer + " closed the connection during the TLS handshake"
                + (hasReceived
                        ? ", or the stream was truncated"
                        : ". Native UCX and older Wefts do that, since they cannot be secured. Any other peer's log"
                                + " may say why"));
    }

    @Override
    public void send(byte[] bytes) {
        hasSent = true;
        output.add(needsMark ? Records.markAsWeftClient(bytes) : bytes);
        needsMark = false;
        write();
    }

    @Override
    public void onPlaintext() {
        hasSeenPlaintext = true;
        send(refusal);
    }

    private void write() {
        if (!finished) {
            output.writeTo(channel);
            updateInterest();
        }
    }

    private void updateInterest() {
        channel.setInterest((inputEnded || credentials != null ? 0 : ByteChannel.READABLE)
                | (output.isEmpty() ? 0 : ByteChannel.WRITABLE));
    }

    @Override
    public void onEstablished(Credentials proved) {
        credentials = proved;
        updateInterest();
        finishIfWritten(proved);
    }

    private void finishIfWritten(Credentials proved) {
        if (output.isEmpty() && !finished) {
            finished = true;
            channel.deregister();
            handler.onSecured(new TlsChannel(channel, security, handshake.takeEngine(), proved));
        }
    }

    @Override
    public void onFailed(Status reason) {
        if (!finished) {
            close();
            handler.onFailed(reason);
        }
    }

    /** Gives up and closes the channel, unless the handler has been called. */
    public void close() {
        if (!finished) {
            finished = true;
            handshake.close();
            channel.close();
        }
    }
}
