package dev.weft.netty;

import dev.weft.ByteStream;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import java.lang.foreign.MemorySegment;

/**
 * Passes a stream's bytes, and then its end, to a channel's pipeline. While there is nothing to read, a zero-length
 * receive waits for data. So an idle channel holds no buffer, and sees the end of the stream even if it is not reading.
 */
@SuppressWarnings("deprecation") // Netty's own read loops still run on RecvByteBufAllocator.Handle.
final class Reader extends Input {
    /** After a read of this much, more is likely to follow, and a second copy of it costs more than a {@link ReadAhead}. */
    private static final int BUSY_READ_BYTES = 4096;

    private final ByteStream stream;
    private final Request receive;
    private final Request readiness;
    private final ReadAhead readAhead;

    private boolean reading;

    Reader(WeftChannel channel, Worker worker, ByteStream stream) {
        super(channel);
        this.stream = stream;
        receive = worker.newRequest();
        readiness = worker.newRequest().onCompletion(_ -> channel.markReady());
        readAhead = new ReadAhead(channel, worker, stream);
    }

    @Override
    boolean hasUnreadBytes() {
        return readAhead.stop() > 0 || stream.available() > 0;
    }

    @Override
    void onReadRequested() {
        if (!reading && hasUnreadBytes()) {
            channel.markReady();
        }
    }

    void handleReady() {
        if (isShutDown()) {
            reportReadComplete();
            return;
        }
        if (!readiness.isDone()) {
            // Its callback comes with the next bytes.
            return;
        }
        long count = hasUnreadBytes() && channel.wantsRead() ? read() : 0;
        if (!channel.isOpen() || isShutDown()) {
            return;
        }
        if (hasUnreadBytes()) {
            if (channel.wantsRead()) {
                channel.markReady();
            }
        } else if (readiness.status().isOk()) {
            stream.receive(MemorySegment.NULL, 0, 0, readiness);
            if (count >= BUSY_READ_BYTES && channel.config().isAutoRead()) {
                readAhead.start(newReadLoop().allocate(channel.alloc()));
            }
        } else {
            Status reason = readiness.status();
            channel.readPending = false;
            channel.pipeline().fireChannelReadComplete();
            end(reason.equals(Status.END_OF_STREAM) ? null : SocketExceptions.ofConnection(reason));
        }
    }

    void close() {
        readAhead.close();
    }

    /** Returns how many bytes it has passed on. */
    private long read() {
        ChannelPipeline pipeline = channel.pipeline();
        RecvByteBufAllocator.Handle allocatorHandle = newReadLoop();
        long total = 0;
        reading = true;
        try {
            do {
                ByteBuf bytes = nextBuffer(allocatorHandle);
                total += bytes.readableBytes();
                channel.readPending = false;
                pipeline.fireChannelRead(bytes);
            } while (allocatorHandle.continueReading() && !isShutDown() && stream.available() > 0);
        } finally {
            allocatorHandle.readComplete();
            pipeline.fireChannelReadComplete();
            reading = false;
        }
        return total;
    }

    private ByteBuf nextBuffer(RecvByteBufAllocator.Handle allocatorHandle) {
        int early = readAhead.stop();
        ByteBuf bytes = early > 0 ? readAhead.take() : allocatorHandle.allocate(channel.alloc());
        try {
            int count = early > 0 ? early : receiveInto(bytes);
            allocatorHandle.attemptedBytesRead(bytes.writableBytes());
            allocatorHandle.lastBytesRead(count);
            allocatorHandle.incMessagesRead(1);
            return bytes.writerIndex(bytes.writerIndex() + count);
        } catch (RuntimeException | Error failure) {
            bytes.release();
            throw failure;
        }
    }

    /** Reads bytes that have already arrived, so the receive completes immediately. */
    private int receiveInto(ByteBuf bytes) {
        MemorySegment room = MemorySegment.ofBuffer(roomOf(bytes));
        stream.receive(room, 0, room.byteSize(), receive);
        if (!receive.status().isOk()) {
            throw new IllegalStateException("cannot read into " + bytes + ": " + receive.status());
        }
        return (int) receive.length();
    }
}
