package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.cli.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * ucx_perftest's control connection. In each step both ends send and then read: a barrier is four fixed bytes, and an
 * exchange is an 8-byte length and a message. The socket never blocks, so that the workers are served meanwhile.
 * Ends that are secured or that resume exchange the same bytes over an {@link EndpointChannel}.
 */
final class SocketControl implements Control, AutoCloseable {
    private static final byte[] BARRIER = {(byte) 0xef, (byte) 0xbe, (byte) 0xad, (byte) 0xde};
    private static final int MAX_MESSAGE = 8 << 20;
    private static final Duration PARAMETERS_TIMEOUT = Duration.ofSeconds(10);

    /** How a secured client starts: with the header of a TLS handshake record. */
    private static final String TLS_HELLO = "\u0016\u0003";

    /** What a secured listener says to a client that does not use TLS. */
    private static final String TLS_REQUIRED = "TLS required";

    /** Either comes within this many bytes. */
    private static final int OPENING_LENGTH = 32;

    final InetSocketAddress peer;

    private ByteChannel channel;
    private final ByteBuffer input = ByteBuffer.allocateDirect(8192);
    private @Nullable String closeReason;
    private boolean hasHeardPeer;

    /** It has sent the parameters. */
    private boolean isClient;

    SocketControl(ByteChannel channel, InetSocketAddress peer) {
        this.channel = channel;
        this.peer = peer;
    }

    static SocketControl plain(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // A host that vanishes sends no reset. Keep-alive probes detect that in 20 s.
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 10);
        channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 2);
        channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 5);
        return new SocketControl(channel, (InetSocketAddress) channel.getRemoteAddress());
    }

    /** Limits the devices to loopback if the peer connected over it, unless the user has named devices. */
    Config limitToLoopback(Config config) {
        boolean local = peer.getAddress().isLoopbackAddress();
        return local && !config.given().containsKey("UCX_NET_DEVICES") ? config.with("UCX_NET_DEVICES", "lo") : config;
    }

    void sendParameters(Parameters parameters) {
        isClient = true;
        write(ParameterBlock.encode(parameters), SocketControl::awaitParameters);
    }

    Parameters receiveParameters() {
        try {
            return ParameterBlock.decode(length -> read(length, SocketControl::awaitParameters));
        } catch (PeerGoneException e) {
            throw new Failure(
                    "the client left before its parameters were complete; " + ParameterBlock.RELEASE_ADVICE, e);
        }
    }

    @Override
    public void barrier(IdleStrategy idleStrategy) {
        write(BARRIER, idleStrategy);
        if (!Arrays.equals(read(BARRIER.length, idleStrategy), BARRIER)) {
            throw outOfSync();
        }
    }

    @Override
    public byte[] exchange(byte[] message, IdleStrategy idleStrategy) {
        byte[] framed = new byte[Long.BYTES + message.length];
        Control.littleEndian(framed).putLong(message.length).put(message);
        write(framed, idleStrategy);
        long length = Control.littleEndian(read(Long.BYTES, idleStrategy)).getLong();
        if (length < 0 || length > MAX_MESSAGE) {
            throw outOfSync();
        }
        return read((int) length, idleStrategy);
    }

    @Override
    public synchronized void checkPeer() {
        fill();
        if (closeReason != null) {
            throw new PeerGoneException(closeReason);
        }
    }

    @Override
    public void makeResumable(Config config, IdleStrategy idleStrategy) {
        // A secured channel has had the settings from the start.
        if (channel instanceof SocketChannel socket) {
            channel = EndpointChannel.connect(this, config, idleStrategy);
            // The peer may have closed the socket already.
            closeReason = null;
            try {
                socket.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    static Failure outOfSync() {
        return new Failure("the two ends are out of step; give both the same batch files, and note that "
                + ParameterBlock.RELEASE_ADVICE);
    }

    private static void awaitParameters(long waitedNanos) {
        if (waitedNanos > PARAMETERS_TIMEOUT.toNanos()) {
            throw new Failure("the test's parameters did not get across in " + PARAMETERS_TIMEOUT.toSeconds() + " s; "
                    + ParameterBlock.RELEASE_ADVICE);
        }
        LockSupport.parkNanos(1_000_000);
    }

    private void write(byte[] bytes, IdleStrategy idleStrategy) {
        ByteBuffer output = ByteBuffer.wrap(bytes);
        long start = System.nanoTime();
        try {
            for (channel.write(output); output.hasRemaining(); channel.write(output)) {
                idleStrategy.idle(System.nanoTime() - start);
            }
        } catch (IOException e) {
            // The peer may have said why before it closed.
            fill();
            throw new PeerGoneException("control connection: " + e.getMessage());
        }
    }

    private byte[] read(int length, IdleStrategy idleStrategy) {
        ByteBuffer target = ByteBuffer.allocate(length);
        long start = System.nanoTime();
        while (!take(target)) {
            idleStrategy.idle(System.nanoTime() - start);
        }
        return target.array();
    }

    /** Bytes that came before the close are still read, since the peer may exit right after its last barrier. */
    private synchronized boolean take(ByteBuffer target) {
        fill();
        int count = Math.min(input.flip().remaining(), target.remaining());
        target.put(input.slice(0, count));
        input.position(count).compact();
        if (target.hasRemaining() && closeReason != null) {
            throw new PeerGoneException(closeReason);
        }
        return !target.hasRemaining();
    }

    private synchronized void fill() {
        try {
            if (closeReason == null && channel.read(input) < 0) {
                closeReason = "it closed the control connection";
            }
        } catch (IOException e) {
            closeReason = "control connection: " + e.getMessage();
        }
        if (!hasHeardPeer && input.position() > 0) {
            hasHeardPeer = true;
            checkOpening();
        }
    }

    /** Recognizes a secured peer by its first bytes, which an end that is not secured would only find out of step. */
    private void checkOpening() {
        String opening = StandardCharsets.ISO_8859_1
                .decode(input.slice(0, Math.min(input.position(), OPENING_LENGTH)))
                .toString();
        if (isClient ? !opening.contains(TLS_REQUIRED) : !opening.startsWith(TLS_HELLO)) {
            return;
        }
        if (!isClient) {
            // Any answer that is not TLS tells the client what is wrong, which a mere close would not.
            write(new byte[Long.BYTES], SocketControl::awaitParameters);
        }
        throw new Failure("the " + (isClient ? "server" : "client")
                + " is secured, and this end is not; give both the same WEFT_SECRET or WEFT_SECRET_FILE");
    }
}
