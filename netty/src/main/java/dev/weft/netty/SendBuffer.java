package dev.weft.netty;

import dev.weft.ByteStream;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Worker;
import dev.weft.netty.ChunkPool.Chunk;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/**
 * Stands in for a socket's send buffer. Netty programs count on one: they close right after a flush, and reuse a buffer
 * once its write has ended, even in failure. So Weft is only ever given a copy.
 *
 * <p>One send is under way at a time, and what is written meanwhile joins the next. An empty buffer holds no memory.
 */
final class SendBuffer {
    private final Worker worker;
    private final ByteStream stream;
    private final ChunkPool pool;
    private final Request request;
    private final Runnable onRoom;
    private final Consumer<Request> onSent = this::onSent;
    private final ArrayDeque<Chunk> chunks = new ArrayDeque<>(2);
    private int size;

    /** How many bytes of the first chunk are being sent. */
    private int underWay;

    /** Whether Weft has been given all that was left, in a last send. */
    private boolean handedOver;

    private boolean lastSendUnderWay;

    SendBuffer(WeftIoHandler handler, ByteStream stream, Runnable onRoom) {
        this.stream = stream;
        this.onRoom = onRoom;
        pool = handler.chunks;
        worker = handler.worker;
        request = worker.newRequest();
    }

    int size() {
        return size;
    }

    /** Returns room for 1 to {@code most} bytes. The caller fills all of it, and then calls {@link #commit}. */
    ByteBuffer reserve(int most) {
        Chunk last = chunks.peekLast();
        if (last == null || last.room() == 0) {
            last = pool.take();
            chunks.addLast(last);
        }
        return last.view.limit(last.filled + Math.min(most, last.room())).position(last.filled);
    }

    void commit(int count) {
        Chunk last = chunks.getLast();
        last.filled += count;
        size += count;
        if (last.room() == 0) {
            send();
        }
    }

    /** Sends as much as can go now. The rest follows by itself. */
    void send() {
        while (underWay == 0 && size > 0 && !handedOver) {
            Chunk first = chunks.getFirst();
            underWay = first.unsent();
            stream.send(first.segment, first.sent, underWay, request);
            if (!request.isDone()) {
                // Only now, because a request with a callback is never done at once.
                request.onCompletion(onSent);
                return;
            }
            advance();
        }
    }

    private void onSent(Request sent) {
        advance();
        if (handedOver || !sent.status().isOk()) {
            discardIfUnused();
        } else {
            request.onCompletion(null);
            send();
        }
        onRoom.run();
    }

    private void advance() {
        Chunk first = chunks.getFirst();
        first.sent += underWay;
        size -= underWay;
        underWay = 0;
        if (first.unsent() == 0) {
            pool.give(chunks.removeFirst());
        }
    }

    /** Gives Weft all that is left, ahead of the end of the stream. Nothing may be added afterwards. */
    void handOver() {
        if (!handedOver && size > underWay) {
            SegmentList rest = new SegmentList();
            long skipped = underWay;
            for (Chunk chunk : chunks) {
                rest.add(chunk.segment, chunk.sent + skipped, chunk.unsent() - skipped);
                skipped = 0;
            }
            lastSendUnderWay = true;
            stream.send(rest, worker.newRequest().onCompletion(_ -> {
                lastSendUnderWay = false;
                discardIfUnused();
            }));
        }
        handedOver = true;
        discardIfUnused();
    }

    /** The two sends can share a chunk, and may report in either order. */
    private void discardIfUnused() {
        if (underWay == 0 && !lastSendUnderWay) {
            chunks.forEach(pool::give);
            chunks.clear();
            size = 0;
        }
    }
}
