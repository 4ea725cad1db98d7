package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import dev.weft.internal.os.TcpSockets;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one call. It belongs to no worker, and keeps what is half read or half written on the heap, so that it
 * can move between workers.
 *
 * <pre>
 * data length (8) | status (1) | padding (7) | data
 * </pre>
 */
final class CallSocket {
    static final int LONGEST_DATA = 2048;

    private static final int STATUS_OFFSET = 8;
    private static final int HEADER_LENGTH = 16;
    private static final byte[] NOTHING = {};

    /** One whole message. */
    @SuppressWarnings("ArrayRecordComponent")
    record Message(int status, byte[] data) {}

    final InetSocketAddress remote;
    private InetSocketAddress local;
    private int socket;
    private byte[] input = NOTHING;
    private byte[] output = NOTHING;
    private boolean finishOwed;

    /** @param socket or -1 until {@link #onConnected} */
    CallSocket(int socket, InetSocketAddress local, InetSocketAddress remote) {
        this.socket = socket;
        this.local = local;
        this.remote = remote;
    }

    void onConnected(int connected, InetSocketAddress from) {
        socket = connected;
        local = from;
    }

    int socket() {
        return socket;
    }

    InetSocketAddress local() {
        return local;
    }

    /** Returns the bytes that the socket has not taken yet. */
    byte[] unwritten() {
        return output;
    }

    void add(int status, byte[] data) {
        if (data.length > LONGEST_DATA) {
            throw new IllegalArgumentException(
                    "a call message has up to " + LONGEST_DATA + " bytes, not " + data.length);
        }
        output = ByteBuffer.allocate(output.length + HEADER_LENGTH + data.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(output)
                .putLong(data.length)
                .putLong(status & 0xFF)
                .put(data)
                .array();
    }

    void finish() {
        finishOwed = true;
    }

    /** Writes what it can. After an error it drops the output, and reading finds the end after what has arrived. */
    void write() {
        if (socket < 0) {
            return;
        }
        if (output.length > 0) {
            try (Scratch bytes = Scratch.of(output.length)) {
                Memory.putBytes(bytes.address(), output);
                long count = Sockets.send(socket, bytes.address(), output.length);
                if (!Errno.isTransient(count)) {
                    output = count < 0 ? NOTHING : Arrays.copyOfRange(output, (int) count, output.length);
                }
            }
        }
        if (finishOwed && output.length == 0) {
            finishOwed = false;
            Sockets.shutDownOutput(socket);
        }
    }

    /**
     * Reads up to the end of one message, and returns it if it is whole.
     *
     * @throws WeftException if the call has ended, or the peer is no UCX
     */
    @Nullable
    Message read() {
        for (int missing = missing(); missing > 0; missing = missing()) {
            try (Scratch bytes = Scratch.of(missing)) {
                long count = Sockets.receive(socket, bytes.address(), missing);
                if (Errno.isTransient(count)) {
                    return null;
                }
                if (count <= 0) {
                    throw new WeftException(
                            Failures.ofConnection(Failures.describe(remote), count == 0 ? Inbox.END : count));
                }
                input = ByteBuffer.allocate(input.length + (int) count)
                        .put(input)
                        .put(Memory.getBytes(bytes.address(), (int) count))
                        .array();
            }
        }
        Message message = new Message(input[STATUS_OFFSET], Arrays.copyOfRange(input, HEADER_LENGTH, input.length));
        input = NOTHING;
        return message;
    }

    private int missing() {
        long length = input.length < Long.BYTES
                ? 0
                : ByteBuffer.wrap(input).order(ByteOrder.LITTLE_ENDIAN).getLong();
        if (length < 0 || length > LONGEST_DATA) {
            throw new WeftException(Status.PROTOCOL_ERROR.withDetail(Failures.describe(remote)
                    + " does not speak UCX's protocol: it announced a connection message of "
                    + Long.toUnsignedString(length) + " bytes, and the limit is " + LONGEST_DATA));
        }
        return HEADER_LENGTH + (int) length - input.length;
    }

    void close() {
        if (socket >= 0) {
            TcpSockets.close(socket);
            socket = -1;
        }
    }
}
