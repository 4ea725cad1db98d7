package dev.weft.cli.perftest;

import dev.weft.Config;
import dev.weft.cli.Failure;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * ucx_perftest's control connection. In each step both ends send and then read: a barrier is four fixed bytes, and an
 * exchange is an 8-byte length and a message. The socket never blocks, so that the workers are served meanwhile.
 */
final class SocketControl implements Control, AutoCloseable {
    private static final byte[] BARRIER = {(byte) 0xef, (byte) 0xbe, (byte) 0xad, (byte) 0xde};
    private static final int MAX_MESSAGE = 8 << 20;
    private static final Duration PARAMETERS_TIMEOUT = Duration.ofSeconds(10);

    private final SocketChannel channel;
    private final ByteBuffer input = ByteBuffer.allocateDirect(8192);
    private @Nullable String hangUp;

    SocketControl(SocketChannel channel) throws IOException {
        this.channel = channel;
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        // A host that vanishes sends no reset. These notice it in 20 s.
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 10);
        channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 2);
        channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 5);
    }

    /** Returns the settings for a run with the other end: one that was met on loopback needs no other interface. */
    Config confine(Config config) {
        boolean local = channel.socket().getInetAddress().isLoopbackAddress();
        return local && !config.given().containsKey("UCX_NET_DEVICES") ? config.with("UCX_NET_DEVICES", "lo") : config;
    }

    void sendParameters(Parameters parameters) {
        write(ParameterBlock.encode(parameters), SocketControl::awaitParameters);
    }

    Parameters receiveParameters() {
        try {
            return ParameterBlock.decode(length -> read(length, SocketControl::awaitParameters));
        } catch (PeerGone e) {
            throw new Failure(
                    "the client left before its parameters were complete; " + ParameterBlock.RELEASE_ADVICE, e);
        }
    }

    @Override
    public void barrier(Waiting waiting) {
        write(BARRIER, waiting);
        if (!Arrays.equals(read(BARRIER.length, waiting), BARRIER)) {
            throw outOfStep();
        }
    }

    @Override
    public byte[] exchange(byte[] message, Waiting waiting) {
        byte[] framed = new byte[Long.BYTES + message.length];
        Control.littleEndian(framed).putLong(message.length).put(message);
        write(framed, waiting);
        long length = Control.littleEndian(read(Long.BYTES, waiting)).getLong();
        if (length < 0 || length > MAX_MESSAGE) {
            throw outOfStep();
        }
        return read((int) length, waiting);
    }

    @Override
    public synchronized void checkPeer() {
        fill();
        if (hangUp != null) {
            throw new PeerGone(hangUp);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    static Failure outOfStep() {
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

    private void write(byte[] bytes, Waiting waiting) {
        ByteBuffer output = ByteBuffer.wrap(bytes);
        long start = System.nanoTime();
        try {
            for (channel.write(output); output.hasRemaining(); channel.write(output)) {
                waiting.pass(System.nanoTime() - start);
            }
        } catch (IOException e) {
            throw new PeerGone("control connection: " + e.getMessage());
        }
    }

    private byte[] read(int length, Waiting waiting) {
        ByteBuffer target = ByteBuffer.allocate(length);
        long start = System.nanoTime();
        while (!take(target)) {
            waiting.pass(System.nanoTime() - start);
        }
        return target.array();
    }

    /** What came before a hang-up still counts: the other end may rightly leave once it has sent its last barrier. */
    private synchronized boolean take(ByteBuffer target) {
        fill();
        int count = Math.min(input.flip().remaining(), target.remaining());
        target.put(input.slice(0, count));
        input.position(count).compact();
        if (target.hasRemaining() && hangUp != null) {
            throw new PeerGone(hangUp);
        }
        return !target.hasRemaining();
    }

    private void fill() {
        try {
            if (hangUp == null && channel.read(input) < 0) {
                hangUp = "it closed the control connection";
            }
        } catch (IOException e) {
            hangUp = "control connection: " + e.getMessage();
        }
    }
}
