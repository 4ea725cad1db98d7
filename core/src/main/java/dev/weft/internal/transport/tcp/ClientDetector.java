package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.security.Records;
import dev.weft.internal.transport.PlainClient;
import dev.weft.internal.transport.PlainClients;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiPredicate;

/**
 * Finds out from a client's first bytes whether it speaks UCX, on a port that also serves plain TCP. It reads no further than the
 * end of a UCX client's first message, and passes on what it has read.
 */
final class ClientDetector implements ByteChannel.Handler, Runnable, PendingAccepts.Entry {
    private static final int UCX = 0;
    private static final int PLAIN = -1;

    private final TcpStack stack;
    private final TcpListenSocket owner;
    private final PlainClients plain;
    private final ByteChannel channel;
    private final InetSocketAddress from;
    private final EventLoop.Timer silence;
    private byte[] bytes = {};
    private boolean finished;

    /** @throws WeftException if the channel cannot be served, which leaves it open */
    ClientDetector(
            TcpStack stack, TcpListenSocket owner, PlainClients plain, ByteChannel channel, InetSocketAddress from) {
        this.stack = stack;
        this.owner = owner;
        this.plain = plain;
        this.channel = channel;
        this.from = from;
        channel.register(stack.loop, this);
        silence = stack.loop.schedule(plain.silenceNanos(), this);
        stack.pendingAccepts.addStranger(this, from.getAddress());
    }

    /** Returns {@link #UCX}, {@link #PLAIN}, or how many more bytes may be read to tell. */
    private static int judge(byte[] bytes, BiPredicate<Integer, byte[]> isRequest) {
        if (Records.mayStartWeftClient(bytes)) {
            return Math.max(UCX, ControlSocket.HEADER_LENGTH - bytes.length);
        }
        long length = ControlSocket.announcedLength(Arrays.copyOf(bytes, Long.BYTES));
        if (length < 0 || length > ControlSocket.LONGEST_DATA) {
            return PLAIN;
        }
        int end = ControlSocket.HEADER_LENGTH + (bytes.length < ControlSocket.HEADER_LENGTH ? 0 : (int) length);
        if (bytes.length < end) {
            return end - bytes.length;
        }
        ControlSocket.Message message = ControlSocket.unpack(Arrays.copyOf(bytes, end));
        return isRequest.test(message.status(), message.data()) ? UCX : PLAIN;
    }

    @Override
    public void onReady(int events) {
        int verdict = judge(bytes, plain.isRequest());
        while (verdict > 0) {
            long count = read(verdict);
            if (count == 0) {
                return;
            }
            if (count < 0) {
                handOnPlain(count);
                return;
            }
            // A UCX client writes its first message at once, so the rest of it follows closely.
            silence.start(
                    bytes.length < ControlSocket.HEADER_LENGTH
                            ? PlainClients.SHORTEST_SILENCE_NANOS
                            : plain.silenceNanos());
            verdict = judge(bytes, plain.isRequest());
        }
        if (verdict == PLAIN) {
            handOnPlain(0);
        } else {
            finish();
            owner.onUcxClient(channel, from, bytes);
        }
    }

    private long read(int length) {
        try (Scratch room = Scratch.of(length)) {
            long count = channel.read(room.address(), length);
            if (count > 0) {
                bytes = ByteBuffer.allocate(bytes.length + (int) count)
                        .put(bytes)
                        .put(Memory.getBytes(room.address(), (int) count))
                        .array();
            }
            return count;
        } catch (WeftException noMemory) {
            return ByteChannel.FAILED;
        }
    }

    /** Ends the silence. The worker may have been too busy to see bytes that came in time. */
    @Override
    public void run() {
        onReady(ByteChannel.READABLE);
        if (!finished && !silence.isPending()) {
            handOnPlain(0);
        }
    }

    private void handOnPlain(long end) {
        finish();
        BiPredicate<Integer, byte[]> isRequest = plain.isRequest();
        plain.acceptor()
                .accept(new PlainClient(
                        channel,
                        owner.localAddressOf(channel),
                        from,
                        bytes,
                        end,
                        late -> judge(late, isRequest) == UCX));
    }

    @Override
    public boolean catchUp() {
        onReady(ByteChannel.READABLE);
        return false;
    }

    /** Silence is no fault in a plain client. */
    @Override
    public void evict(Status reason) {
        handOnPlain(0);
    }

    private void finish() {
        finished = true;
        silence.cancel();
        channel.deregister();
        stack.pendingAccepts.remove(this);
        owner.forget(this);
    }

    void close() {
        finish();
        channel.close();
    }
}
