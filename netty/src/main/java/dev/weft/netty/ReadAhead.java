package dev.weft.netty;

import dev.weft.ByteStream;
import dev.weft.Request;
import dev.weft.Worker;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The buffer for a busy channel's next read, which Weft is given before the bytes arrive. They are then copied once, and
 * not first into the stream's own queue; and one read takes several frames. A buffer that stays empty is released.
 */
final class ReadAhead implements Runnable {
    private static final long IDLE_MILLIS = 10;

    private final WeftChannel channel;
    private final ByteStream stream;
    private final Request receive;

    private @Nullable ByteBuf buffer;
    private boolean timerScheduled;
    private boolean startedSinceTimer;

    ReadAhead(WeftChannel channel, Worker worker, ByteStream stream) {
        this.channel = channel;
        this.stream = stream;
        receive = worker.newRequest();
    }

    /** Takes over a buffer, and lets the stream fill it until {@link #stop()}. */
    void start(ByteBuf empty) {
        buffer = empty;
        MemorySegment room = MemorySegment.ofBuffer(Input.roomOf(empty));
        stream.receiveFully(room, 0, room.byteSize(), receive);
        startedSinceTimer = true;
        if (!timerScheduled) {
            scheduleTimer();
        }
    }

    /** Stops filling the buffer, and returns how many bytes it holds. If that is none, the buffer is released. */
    int stop() {
        if (buffer == null) {
            return 0;
        }
        receive.cancel();
        if (receive.length() == 0) {
            take().release();
        }
        return (int) receive.length();
    }

    /** Hands over the buffer in which {@link #stop()} has found bytes. Its writer index does not count them yet. */
    ByteBuf take() {
        ByteBuf taken = Objects.requireNonNull(buffer);
        buffer = null;
        return taken;
    }

    /** Drops the bytes, if there are any. */
    void close() {
        if (stop() > 0) {
            take().release();
        }
    }

    private void scheduleTimer() {
        timerScheduled = true;
        var _ = channel.eventLoop().schedule(this, IDLE_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void run() {
        timerScheduled = false;
        if (startedSinceTimer && buffer != null) {
            startedSinceTimer = false;
            scheduleTimer();
        } else {
            stop();
        }
    }
}
