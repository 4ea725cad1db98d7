package dev.weft.netty;

import dev.weft.ByteStream;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.netty.ChunkPool.Chunk;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a socket's send buffer. Netty programs count on one: they close right after a flush, and reuse a buffer
 * once its write has ended, even in failure. So Weft is only ever given a copy.
 *
 * <p>A full chunk is sent at once. While a part of a chunk is under way, what is written joins its next send. An empty
 * buffer holds no chunk.
 */
final class SendBuffer {
    private final Worker worker;
    private final ByteStream stream;
    private final ChunkPool pool;
    private final Deliveries deliveries;
    private final Runnable onRoom;
    private final ArrayDeque<Send> spareSends = new ArrayDeque<>(1);

    /** The chunk that is being filled. No other has bytes that Weft has not been given. */
    private @Nullable Chunk last;

    private int size;
    private long position;

    SendBuffer(WeftIoHandler handler, ByteStream stream, Deliveries deliveries, Runnable onRoom) {
        this.stream = stream;
        this.deliveries = deliveries;
        this.onRoom = onRoom;
        pool = handler.chunks;
        worker = handler.worker;
    }

    int size() {
        return size;
    }

    /** Returns how many bytes it has ever taken. */
    long position() {
        return position;
    }

    /** Returns room for 1 to {@code most} bytes. The caller fills all of it, and then calls {@link #commit}. */
    ByteBuffer reserve(int most) {
        if (last == null) {
            last = pool.take();
        }
        return last.view.limit(last.filled + Math.min(most, last.room())).position(last.filled);
    }

    void commit(int count) {
        Chunk chunk = Objects.requireNonNull(last);
        chunk.filled += count;
        size += count;
        position += count;
        if (chunk.room() == 0) {
            handOver();
        }
    }

    /** Sends as much as can go now. The rest follows by itself. */
    void send() {
        if (last != null && last.sendsUnderWay == 0) {
            start(last);
        }
    }

    /** Has a callback of the next progress call {@link #send()}, and returns false if there is no need. */
    boolean sendFromCallback() {
        if (last == null || last.sendsUnderWay > 0) {
            return false;
        }
        takeSend().startEmpty(last);
        return true;
    }

    /** Gives Weft all that is left, without waiting for earlier sends. */
    void handOver() {
        Chunk chunk = last;
        last = null;
        if (chunk != null) {
            start(chunk);
        }
    }

    private void start(Chunk chunk) {
        if (chunk.unsent() > 0) {
            takeSend().start(chunk);
        } else {
            giveBackIfUnused(chunk);
        }
    }

    private Send takeSend() {
        Send spare = spareSends.pollLast();
        return spare != null ? spare : new Send();
    }

    @SuppressWarnings("ReferenceEquality")
    private void giveBackIfUnused(Chunk chunk) {
        if (chunk.sendsUnderWay == 0 && chunk.unsent() == 0) {
            if (chunk == last) {
                last = null;
            }
            pool.give(chunk);
        }
    }

    /** A part of a chunk on its way. If it fails, so has the connection, which the reader reports. */
    private final class Send implements Consumer<Request> {
        private final Request request = worker.newRequest();
        private @Nullable Chunk chunk;
        private int length;

        void start(Chunk from) {
            chunk = from;
            length = from.unsent();
            stream.send(from.segment, from.sent, length, request);
            from.sent += length;
            from.sendsUnderWay++;
            deliveries.onSendStarted(length);
            if (request.isDone()) {
                finish();
            } else {
                // Only now, because a request with a callback is never done at once.
                request.onCompletion(this);
            }
        }

        /** Sends no bytes, for the sake of the callback. */
        void startEmpty(Chunk from) {
            chunk = from;
            length = 0;
            stream.send(from.segment, 0, 0, request.onCompletion(this));
            from.sendsUnderWay++;
        }

        @Override
        public void accept(Request done) {
            request.onCompletion(null);
            finish();
            send();
            onRoom.run();
        }

        private void finish() {
            Chunk from = Objects.requireNonNull(chunk);
            chunk = null;
            size -= length;
            if (request.status().isOk()) {
                deliveries.onSendSucceeded(length);
            }
            from.sendsUnderWay--;
            giveBackIfUnused(from);
            spareSends.addLast(this);
        }
    }
}
