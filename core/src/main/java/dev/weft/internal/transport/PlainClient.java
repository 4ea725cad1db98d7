package dev.weft.internal.transport;

import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.PendingOutput;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.util.Cleanup;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An accepted client that does not speak UCX, with the bytes that have shown that. It belongs to no worker. If it becomes
 * unreachable before its channel is taken, that is closed.
 */
public final class PlainClient {
    /** More than the longest first message of a UCX client. */
    private static final int FIRST_READ = 4096;

    /** It is no message of UCX's, which makes a Weft client that knows that it was slow try again. */
    private static final byte[] TOO_LATE = "too late for UCX\r\n".getBytes(StandardCharsets.US_ASCII);

    public final InetSocketAddress local;
    public final InetSocketAddress remote;
    private final AtomicReference<@Nullable ByteChannel> untaken;
    private final Cleaner.Cleanable cleanup;
    private final Predicate<byte[]> isUcx;
    private ByteBuffer firstBytes;

    /** What the reads return from now on, if they have ended before any byte; or else 0. */
    private long end;

    /**
     * @param end the negative result of a read that has failed, or 0
     * @param isUcx recognises the first bytes of a UCX client, which may yet come if there are none so far
     */
    @SuppressWarnings("this-escape") // It only waits for this object to become unreachable.
    public PlainClient(
            ByteChannel channel,
            InetSocketAddress local,
            InetSocketAddress remote,
            byte[] firstBytes,
            long end,
            Predicate<byte[]> isUcx) {
        this.local = local;
        this.remote = remote;
        this.firstBytes = ByteBuffer.wrap(firstBytes);
        this.end = end;
        this.isUcx = isUcx;
        AtomicReference<@Nullable ByteChannel> abandoned = new AtomicReference<>(channel);
        untaken = abandoned;
        cleanup = Cleanup.register(this, () -> {
            ByteChannel left = abandoned.getAndSet(null);
            if (left != null) {
                left.close();
            }
        });
    }

    /** Hands over the channel, once. It is not registered. */
    public ByteChannel take() {
        try {
            return Objects.requireNonNull(untaken.getAndSet(null));
        } finally {
            Reference.reachabilityFence(this);
            cleanup.clean();
        }
    }

    /** Closes the channel, unless it has been taken. */
    public void drop() {
        cleanup.clean();
    }

    /** Tells whether a read would return something, whatever the channel has. */
    public boolean hasBytes() {
        return firstBytes.hasRemaining() || end < 0;
    }

    /** As {@link ByteChannel#read(long, int)}. The message of a UCX client that was only slow never reaches the caller. */
    public long readFirstBytes(ByteChannel channel, ByteBuffer target) {
        if (end == 0 && firstBytes.position() == 0) {
            readMore(channel);
        }
        int count = Math.min(firstBytes.remaining(), target.remaining());
        target.put(firstBytes.slice(firstBytes.position(), count));
        firstBytes.position(firstBytes.position() + count);
        return count > 0 ? count : end;
    }

    private void readMore(ByteChannel channel) {
        try (Scratch room = Scratch.of(FIRST_READ)) {
            long count = channel.read(room.address(), FIRST_READ);
            end = Math.min(0, count);
            byte[] more = Memory.getBytes(room.address(), (int) Math.max(0, count));
            if (!firstBytes.hasRemaining() && count > 0 && isUcx.test(more)) {
                PendingOutput answer = new PendingOutput();
                answer.add(TOO_LATE);
                answer.writeTo(channel);
                channel.shutdownOutput();
                end = ByteChannel.END_OF_STREAM;
            } else {
                firstBytes = ByteBuffer.allocate(firstBytes.remaining() + more.length)
                        .put(firstBytes)
                        .put(more)
                        .flip();
            }
        }
    }
}
