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
    private final Runnable onRoom;
    private final ArrayDeque<Send> spareSends = new ArrayDeque<>(1);

    /** The chunk that is being filled. No other has bytes that Weft has not been given. */
    private @Nullable Chunk last;

    private int size;

    SendBuffer(WeftIoHandler handler, ByteStream stream, Runnable onRoom) {
        this.stream = stream;
        this.onRoom = onRoom;
        pool = handler.chunks;
        worker = handler.worker;
    }

    int size() {
        return size;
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
            Send spare = spareSends.pollLast();
            (spare != null ? spare : new Send()).start(chunk);
        } else {
            giveBackIfUnused(chunk);
        }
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
            if (request.isDone()) {
                finish();
            } else {
                // Only now, because a request with a callback is never done at once.
                request.onCompletion(this);
            }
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
            from.sendsUnderWay--;
            giveBackIfUnused(from);
            spareSends.addLast(this);
        }
    }
}
