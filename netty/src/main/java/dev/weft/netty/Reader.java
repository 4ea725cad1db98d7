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
 * Passes a stream's bytes, and then its end, to a channel's pipeline. While there is nothing to read, a zero-length
 * receive waits for data. So an idle channel holds no buffer, and sees the end of the stream even if it is not reading.
 */
@SuppressWarnings("deprecation") // Netty's own read loops still run on RecvByteBufAllocator.Handle.
final class Reader {
    private enum State {
        OPEN,
        SHUT_DOWN,
        /** Shut down, and the pipeline has had its {@link ChannelInputShutdownReadComplete}. */
        SHUTDOWN_REPORTED
    }

    private final WeftChannel channel;
    private final ByteStream stream;
    private final Request receive;
    private final Request readiness;
    private volatile State state = State.OPEN;
    private boolean reading;

    Reader(WeftChannel channel, Worker worker, ByteStream stream) {
        this.channel = channel;
        this.stream = stream;
        receive = worker.newRequest();
        readiness = worker.newRequest().onCompletion(_ -> channel.markReady());
    }

    boolean isShutDown() {
        return state != State.OPEN;
    }

    void shutDown() {
        markShutDown();
        channel.markReady();
    }

    private void markShutDown() {
        if (state == State.OPEN) {
            state = State.SHUT_DOWN;
        }
    }

    void onReadRequested() {
        if (!reading && stream.available() > 0) {
            channel.markReady();
        }
    }

    void handleReady() {
        if (isShutDown()) {
            reportReadComplete();
            return;
        }
        if (stream.available() > 0 && channel.wantsRead()) {
            read();
        }
        if (!channel.isOpen() || isShutDown()) {
            return;
        }
        if (stream.available() > 0) {
            if (channel.wantsRead()) {
                channel.markReady();
            }
        } else if (readiness.isDone()) {
            if (readiness.status().isOk()) {
                stream.receive(MemorySegment.NULL, 0, 0, readiness);
            } else {
                end(readiness.status());
            }
        }
    }

    private void read() {
        ChannelPipeline pipeline = channel.pipeline();
        RecvByteBufAllocator.Handle allocatorHandle = channel.unsafe().recvBufAllocHandle();
        allocatorHandle.reset(channel.config());
        reading = true;
        try {
            do {
                ByteBuf bytes = receive(allocatorHandle);
                channel.readPending = false;
                pipeline.fireChannelRead(bytes);
            } while (allocatorHandle.continueReading() && !isShutDown() && stream.available() > 0);
        } finally {
            allocatorHandle.readComplete();
            pipeline.fireChannelReadComplete();
            reading = false;
        }
    }

    /** Reads bytes that have already arrived, so the receive completes immediately. */
    private ByteBuf receive(RecvByteBufAllocator.Handle allocatorHandle) {
        ByteBuf bytes = allocatorHandle.allocate(channel.alloc());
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
            allocatorHandle.attemptedBytesRead(room);
            allocatorHandle.lastBytesRead(count);
            allocatorHandle.incMessagesRead(1);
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
            pipeline.fireExceptionCaught(SocketExceptions.ofConnection(reason));
        }
        if (!channel.isOpen()) {
            return;
        }
        if (channel.config().isAllowHalfClosure()) {
            markShutDown();
            pipeline.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
            reportReadComplete();
        } else {
            channel.unsafe().close(channel.unsafe().voidPromise());
        }
    }

    private void reportReadComplete() {
        if (state == State.SHUT_DOWN && channel.isOpen() && channel.config().isAllowHalfClosure()) {
            state = State.SHUTDOWN_REPORTED;
            channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }
}
