package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.PendingOutput;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.security.Records;
import dev.weft.internal.security.Security;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Frames the messages of a control connection. It belongs to no worker, and keeps what is half read or half written on
 * the heap, so that it can move between workers.
 *
 * <pre>
 * data length (8) | status (1) | padding (7) | data
 * </pre>
 */
final class ControlSocket {
    static final int LONGEST_DATA = 2048;
    private static final int STATUS_OFFSET = 8;
    static final int HEADER_LENGTH = 16;
    private static final byte[] NOTHING = {};

    /** One whole message. */
    @SuppressWarnings("ArrayRecordComponent")
    record Message(int status, byte[] data) {}

    private enum Output {
        OPEN,
        /** The direction ends once the unwritten bytes are out. */
        FINISHING,
        FINISHED
    }

    final InetSocketAddress remote;
    private InetSocketAddress local = new InetSocketAddress(0);

    /** Null until it is connected, and after it is closed. */
    private @Nullable ByteChannel channel;

    private byte[] input = NOTHING;
    private final PendingOutput unwritten = new PendingOutput();
    private Output output = Output.OPEN;

    ControlSocket(InetSocketAddress remote) {
        this.remote = remote;
    }

    void attach(ByteChannel connected, InetSocketAddress from) {
        channel = connected;
        local = from;
    }

    ByteChannel channel() {
        return Objects.requireNonNull(channel);
    }

    InetSocketAddress local() {
        return local;
    }

    /** Returns the bytes that the channel has not taken yet. */
    byte[] unwritten() {
        return unwritten.bytes();
    }

    @Nullable
    Credentials credentials() {
        return TcpStack.credentialsOf(channel);
    }

    void add(int status, byte[] data) {
        unwritten.add(pack(status, data));
    }

    static byte[] pack(int status, byte[] data) {
        if (data.length > LONGEST_DATA) {
            throw new IllegalArgumentException(
                    "a connection message has up to " + LONGEST_DATA + " bytes, not " + data.length);
        }
        return ByteBuffer.allocate(HEADER_LENGTH + data.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(data.length)
                .putLong(status & 0xFF)
                .put(data)
                .array();
    }

    static Message unpack(byte[] whole) {
        return new Message(whole[STATUS_OFFSET], Arrays.copyOfRange(whole, HEADER_LENGTH, whole.length));
    }

    static long announcedLength(byte[] header) {
        return ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }

    /** Takes the start of the first message, which has been read already. */
    void resumeWith(byte[] firstBytes) {
        input = firstBytes;
    }

    void finish() {
        if (output == Output.OPEN) {
            output = Output.FINISHING;
        }
    }

    /**
     * Writes what it can. An error only drops the output: {@link #read} reports it, after the messages that came first.
     */
    void write() {
        if (channel == null) {
            return;
        }

        unwritten.writeTo(channel);
        if (output == Output.FINISHING && unwritten.isEmpty()) {
            output = Output.FINISHED;
            channel.shutdownOutput();
        }
    }

    /**
     * Reads up to the end of one message, and returns it if it is whole. It never reads ahead, because the bytes that
     * follow may be a lane's.
     *
     * @throws WeftException if the connection has ended, or the peer is no UCX
     */
    @Nullable
    Message read() {
        for (int missing = missing(); missing > 0; missing = missing()) {
            try (Scratch bytes = Scratch.of(missing)) {
                long count = channel().read(bytes.address(), missing);
                if (count == 0) {
                    return null;
                }
                if (count < 0) {
                    throw new WeftException(Failures.ofTransfer(channel(), count, SocketAddresses.describe(remote)));
                }
                input = ByteBuffer.allocate(input.length + (int) count)
                        .put(input)
                        .put(Memory.getBytes(bytes.address(), (int) count))
                        .array();
            }
        }
        Message message = unpack(input);
        input = NOTHING;
        return message;
    }

    private int missing() {
        long length = input.length < Long.BYTES ? 0 : announcedLength(input);
        if (input.length >= Long.BYTES && Records.startsClientHello(input)) {
            // Any answer that is not TLS tells the peer what is wrong.
            add(Status.REJECTED.code(), NOTHING);
            write();
            throw new WeftException(Status.AUTHENTICATION_FAILED.withDetail(
                    SocketAddresses.describe(remote) + " uses TLS, and this end lacks " + Security.SETTINGS));
        }
        if (length < 0 || length > LONGEST_DATA) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail(SocketAddresses.describe(remote)
                    + " does not speak UCX's protocol: it announced a connection message of "
                    + Long.toUnsignedString(length) + " bytes, and the limit is " + LONGEST_DATA));
        }
        return HEADER_LENGTH + (int) length - input.length;
    }

    void close() {
        if (channel != null) {
            channel.close();
            channel = null;
        }
    }
}
