package dev.weft.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A channel's incoming direction, and how its end reaches the pipeline. */
@SuppressWarnings("deprecation") // Netty's own read loops still run on RecvByteBufAllocator.Handle.
abstract class Input {
    private enum State {
        OPEN,
        SHUT_DOWN,
        /** Shut down, and the pipeline has had its {@link ChannelInputShutdownReadComplete}. */
        SHUTDOWN_REPORTED
    }

    final WeftChannel channel;
    private volatile State state = State.OPEN;

    Input(WeftChannel channel) {
        this.channel = channel;
    }

    /** Returns the writable bytes of a buffer, or their first component. */
    static ByteBuffer roomOf(ByteBuf bytes) {
        int start = bytes.writerIndex();
        int room = bytes.writableBytes();
        return bytes.nioBufferCount() == 1 ? bytes.internalNioBuffer(start, room) : bytes.nioBuffers(start, room)[0];
    }

    abstract void onReadRequested();

    /** Tells whether bytes have arrived that would be lost with the channel. */
    boolean hasUnreadBytes() {
        return false;
    }

    final boolean isShutDown() {
        return state != State.OPEN;
    }

    final void shutDown() {
        markShutDown();
        channel.markReady();
    }

    private void markShutDown() {
        if (state == State.OPEN) {
            state = State.SHUT_DOWN;
        }
    }

    final RecvByteBufAllocator.Handle newReadLoop() {
        RecvByteBufAllocator.Handle allocatorHandle = channel.unsafe().recvBufAllocHandle();
        allocatorHandle.reset(channel.config());
        return allocatorHandle;
    }

    /** @param failure null at the end of the stream */
    final void end(@Nullable IOException failure) {
        ChannelPipeline pipeline = channel.pipeline();
        channel.readPending = false;
        if (failure != null) {
            pipeline.fireExceptionCaught(failure);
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

    final void reportReadComplete() {
        if (state == State.SHUT_DOWN && channel.isOpen() && channel.config().isAllowHalfClosure()) {
            state = State.SHUTDOWN_REPORTED;
            channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }
}
