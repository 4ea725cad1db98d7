package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.io.linux.LinuxHost;
import dev.weft.internal.transport.PeerAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;

/** A scripted peer, in hexadecimal. It progresses the fixture under test while it waits. */
final class RawSocket implements AutoCloseable {
    static final String MAGIC = "78563412bebafeca";

    private final TcpFixture fixture;
    private final SocketChannel channel;

    /** A listening socket on loopback. */
    static final class Server implements AutoCloseable {
        private final TcpFixture fixture;
        private final ServerSocketChannel channel;
        private SocketChannel accepted;

        Server(TcpFixture fixture) {
            this.fixture = fixture;
            channel = unchecked(() -> ServerSocketChannel.open().bind(new InetSocketAddress(TcpFixture.LOOPBACK, 0)));
            unchecked(() -> channel.configureBlocking(false));
        }

        InetSocketAddress address() {
            return (InetSocketAddress) unchecked(channel::getLocalAddress);
        }

        PeerAddress asPeer() {
            return new PeerAddress(1, false, List.of(TcpEntry.encode(address(), LinuxHost.INSTANCE.identity())));
        }

        RawSocket accept() {
            fixture.await(() -> {
                accepted = unchecked(channel::accept);
                return accepted != null;
            });
            return fixture.own(new RawSocket(fixture, accepted));
        }

        @Override
        public void close() {
            unchecked(() -> {
                channel.close();
                return null;
            });
        }
    }

    private RawSocket(TcpFixture fixture, SocketChannel channel) {
        this.fixture = fixture;
        this.channel = channel;
        unchecked(() -> channel.configureBlocking(false));
        unchecked(() -> channel.setOption(StandardSocketOptions.TCP_NODELAY, true));
    }

    static RawSocket connect(TcpFixture fixture, InetSocketAddress address) {
        return new RawSocket(fixture, unchecked(() -> SocketChannel.open(address)));
    }

    static String frame(int id, String body) {
        String digits = body.replace(" ", "");
        return header(id, digits.length() / 2) + digits;
    }

    static String header(int id, int length) {
        return "%02x%08x".formatted(id, Integer.reverseBytes(length));
    }

    static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }

    RawSocket write(String hex) {
        return write(bytes(hex));
    }

    RawSocket write(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        unchecked(() -> channel.write(buffer));
        fixture.await(
                () -> !buffer.hasRemaining() || (unchecked(() -> channel.write(buffer)) > 0 && !buffer.hasRemaining()));
        return this;
    }

    /** Writes one byte at a time, and lets the fixture look at each. */
    void trickle(String hex) {
        for (byte single : bytes(hex)) {
            write(new byte[] {single});
            fixture.driver.settle();
        }
    }

    byte[] readBytes(int length) {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        fixture.await(() -> unchecked(() -> channel.read(buffer)) < 0 || !buffer.hasRemaining());
        assertThat(buffer.remaining())
                .as("bytes missing at the end of the stream")
                .isZero();
        return buffer.array();
    }

    String read(int length) {
        return HexFormat.of().formatHex(readBytes(length));
    }

    void expect(String hex) {
        assertThat(read(bytes(hex).length)).isEqualTo(hex.replace(" ", ""));
    }

    /** Tells whether the other side has closed, and fails if it has sent anything instead. */
    boolean hasEnded() {
        try {
            int count = channel.read(ByteBuffer.allocate(1));
            assertThat(count).as("unexpected bytes").isNotPositive();
            return count < 0;
        } catch (IOException reset) {
            return true;
        }
    }

    void expectEnd() {
        fixture.await(this::hasEnded);
    }

    /** Closes with a reset, as the kernel does for a process that dies with unread input. */
    void reset() {
        unchecked(() -> channel.setOption(StandardSocketOptions.SO_LINGER, 0));
        close();
    }

    @Override
    public void close() {
        unchecked(() -> {
            channel.close();
            return null;
        });
    }
}
