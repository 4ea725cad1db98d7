package dev.weft.netty;

import dev.weft.ByteStream;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Passes a stream's bytes, and then its end, to a channel's pipeline. While there is nothing to read, a receive of no
 * bytes watches the stream: so an idle channel holds no buffer, and sees the end even if it is not reading.
 */
@SuppressWarnings("deprecation") // Netty's own read loops still run on RecvByteBufAllocator.Handle.
final class Reader {
    private final WeftChannel channel;
    private final ByteStream stream;
    private final Request receive;
    private final Request watch;
    private volatile boolean shutDown;
    private boolean ended;
    private boolean reading;

    Reader(WeftChannel channel, Worker worker, ByteStream stream) {
        this.channel = channel;
        this.stream = stream;
        receive = worker.newRequest();
        watch = worker.newRequest().onCompletion(_ -> channel.requestTurn());
    }

    boolean isShutDown() {
        return shutDown;
    }

    void shutDown() {
        shutDown = true;
        channel.requestTurn();
    }

    void onReadRequested() {
        if (!reading && stream.available() > 0) {
            channel.requestTurn();
        }
    }

    void takeTurn() {
        if (shutDown) {
            reportReadComplete();
            return;
        }
        if (stream.available() > 0 && channel.wantsRead()) {
            read();
        }
        if (!channel.isOpen() || shutDown) {
            return;
        }
        if (stream.available() > 0) {
            if (channel.wantsRead()) {
                channel.requestTurn();
            }
        } else if (watch.isDone()) {
            if (watch.status().isOk()) {
                stream.receive(MemorySegment.NULL, 0, 0, watch);
            } else {
                end(watch.status());
            }
        }
    }

    private void read() {
        ChannelPipeline pipeline = channel.pipeline();
        RecvByteBufAllocator.Handle sizes = channel.unsafe().recvBufAllocHandle();
        sizes.reset(channel.config());
        reading = true;
        try {
            do {
                ByteBuf bytes = receive(sizes);
                channel.readPending = false;
                pipeline.fireChannelRead(bytes);
            } while (sizes.continueReading() && !shutDown && stream.available() > 0);
        } finally {
            sizes.readComplete();
            pipeline.fireChannelReadComplete();
            reading = false;
        }
    }

    /** Bytes are waiting, so the receive is done at once. */
    private ByteBuf receive(RecvByteBufAllocator.Handle sizes) {
        ByteBuf bytes = sizes.allocate(channel.alloc());
        try {
            int start = bytes.writerIndex();
            int room = bytes.writableBytes();
            ByteBuffer view = bytes.nioBufferCount() == 1
                    ? bytes.internalNioBuffer(start, room)
                    : bytes.nioBuffers(start, room)[0];
            stream.receive(MemorySegment.ofBuffer(view), 0, view.remaining(), receive);
            if (!receive.status().isOk()) {
                throw new IllegalStateException("cannot read into " + bytes + ": " + receive.status());
            }
            int count = (int) receive.length();
            sizes.attemptedBytesRead(room);
            sizes.lastBytesRead(count);
            sizes.incMessagesRead(1);
            return bytes.writerIndex(start + count);
        } catch (RuntimeException | Error failure) {
            bytes.release();
            throw failure;
        }
    }

    private void end(Status reason) {
        ChannelPipeline pipeline = channel.pipeline();
        channel.readPending = false;
        pipeline.fireChannelReadComplete();
        if (!reason.equals(Status.END_OF_STREAM)) {
            pipeline.fireExceptionCaught(Failures.ofConnection(reason));
        }
        if (!channel.isOpen()) {
            return;
        }
        if (channel.config().isAllowHalfClosure()) {
            shutDown = true;
            pipeline.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
            reportReadComplete();
        } else {
            channel.unsafe().close(channel.unsafe().voidPromise());
        }
    }

    private void reportReadComplete() {
        if (!ended && channel.isOpen() && channel.config().isAllowHalfClosure()) {
            ended = true;
            channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }
}
