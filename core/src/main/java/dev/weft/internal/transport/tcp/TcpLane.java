package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ZeroCopy;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A lane on one socket. It exists before the socket does, and has no room until both ends have agreed to use it. */
final class TcpLane extends Lane implements ZeroCopy, ByteChannel.Handler, Scheduler.Reader, FrameDecoder.Handler {
    private static final int DIRECT_FRAME_LIMIT = 4 * 1024 * 1024;
    private static final int ZERO_COPY_THRESHOLD = 32 * 1024;
    private static final long RENDEZVOUS_THRESHOLD = 256 * 1024;

    private final TcpStack stack;
    private final ReadPolicy readPolicy;
    private final LaneSocket socket;
    private final FrameDecoder decoder;
    private final FrameWriter writer;
    private final Handshake handshake;
    private final Confirmations confirmations = new Confirmations();
    private final PromptAcks acks;
    private LaneEvents events = NoEvents.INSTANCE;
    private int frameLimit;
    private int directFrameLimit;

    TcpLane(TcpStack stack) {
        this.stack = stack;
        readPolicy = new ReadPolicy(this, stack.scheduler, stack.loop);
        socket = new LaneSocket(stack, this, readPolicy);
        decoder = new FrameDecoder(this, stack.newBuffer(), stack.options.receiveLimit);
        writer = new FrameWriter(stack, socket, confirmations);
        handshake = new Handshake(stack, socket, writer);
        acks = new PromptAcks(stack.loop, socket);
        frameLimit = stack.options.sendLimit;
        directFrameLimit = frameLimit;
        stack.lanes.add(this);
    }

    Handshake handshake() {
        return handshake;
    }

    LaneSocket socket() {
        return socket;
    }

    @Override
    public String name() {
        return TcpStack.NAME;
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
        decoder.bind(events);
        writer.bind(events);
    }

    @Override
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {
        frameLimit = Math.clamp(peerFrameLimit, SMALLEST_FRAME_LIMIT, stack.options.sendLimitToWeft);
        directFrameLimit = Math.max(frameLimit, DIRECT_FRAME_LIMIT);
        if (promptAcks && stack.options.allowsNagle) {
            writer.allowNagle();
        }
    }

    @Override
    public @Nullable InetAddress peerHost() {
        return socket.peerHost();
    }

    @Override
    public boolean leavesHost() {
        InetAddress host = peerHost();
        return host != null && !host.isLoopbackAddress() && stack.devices.owner(host) == null;
    }

    @Override
    public int undeliveredBytes() {
        return socket.hasChannel() ? Math.max(0, socket.channel().unacknowledgedBytes()) : 0;
    }

    @Override
    public boolean isEncrypted() {
        return stack.security != null;
    }

    @Override
    public @Nullable Credentials credentials() {
        return socket.hasChannel() ? TcpStack.credentialsOf(socket.channel()) : null;
    }

    @Override
    public int frameLimit() {
        return frameLimit;
    }

    @Override
    public long rendezvousThreshold() {
        return RENDEZVOUS_THRESHOLD;
    }

    @Override
    public ZeroCopy zeroCopy() {
        return this;
    }

    @Override
    public int zeroCopyThreshold() {
        return ZERO_COPY_THRESHOLD;
    }

    @Override
    public int directFrameLimit() {
        return directFrameLimit;
    }

    @Override
    public long reserve(int frameId, int length) {
        Objects.checkIndex(length, frameLimit + 1);
        return writer.reserve(frameId, length);
    }

    @Override
    public boolean commit() {
        return writer.commit(frameLimit);
    }

    @Override
    public void commitDeferred() {
        writer.commitDeferred();
    }

    @Override
    public boolean sendFiller() {
        long body = writer.reserve(TcpFrames.KEEPALIVE, frameLimit);
        if (body != 0) {
            Memory.clear(body, frameLimit);
            commit();
        }
        return body != 0;
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        Objects.checkFromIndexSize(offset, length, payload.byteSize());
        if (!payload.isNative() || length > directFrameLimit - writer.reservedLength()) {
            throw new IllegalArgumentException("cannot send " + length + " bytes of " + payload + " without copying");
        }
        return writer.commitZeroCopy(payload, offset, length, epoch, frameLimit);
    }

    @Override
    public void detachPayload() {
        writer.detachPayload();
    }

    @Override
    public long position() {
        return writer.position();
    }

    @Override
    public long released() {
        return writer.released();
    }

    @Override
    public long confirmed() {
        return confirmations.confirmed();
    }

    @Override
    public void confirm() {
        confirmations.request(writer.position());
        writer.requestTurn();
    }

    @Override
    public void resume() {
        if (socket.isInputPaused() && !socket.isClosed()) {
            socket.setInputPaused(false);
            readPolicy.requestTurn();
            socket.updateInterest();
        }
    }

    @Override
    public void close() {
        if (!socket.isClosed()) {
            writer.flushBeforeClose();
            free(true);
        }
    }

    @Override
    public void onReady(int ready) {
        if ((ready & ByteChannel.WRITABLE) != 0 && socket.onWritable()) {
            writer.requestTurn();
        }
        if ((ready & ByteChannel.READABLE) != 0 && !socket.isInputPaused()) {
            readPolicy.requestTurn();
        }
    }

    @Override
    public int takeReadTurn() {
        if (!readPolicy.startTurn()) {
            return 0;
        }
        if (socket.isClosed() || socket.isInputPaused()) {
            stopPolling();
            return 0;
        }
        long result =
                socket.hasChannel() ? decoder.readAndDeliver(socket.channel(), stack.scheduler.framesPerTurn()) : 0;
        Status failure = socket.failure();
        if (result > 0) {
            afterInput();
        } else if (failure != null) {
            end(failure);
        } else if (result < 0) {
            end(Failures.ofTransfer(socket.channel(), result, socket.peer()));
        } else {
            if (readPolicy.onNoInput(decoder.missingBytes())) {
                acks.sendIfDue();
            } else {
                stopPolling();
            }
            return 0;
        }
        return 1;
    }

    private void afterInput() {
        if (socket.isClosed() || socket.isInputPaused()) {
            stopPolling();
            return;
        }
        acks.onInput();
        boolean polled = readPolicy.onInput();
        if (decoder.hasBacklog() || socket.failure() != null) {
            readPolicy.requestTurn();
        } else if (polled) {
            acks.sendIfDue();
        } else {
            acks.send();
            decoder.trim();
        }
        socket.updateInterest();
    }

    @Override
    public void prepareToSleep() {
        readPolicy.prepareToSleep();
        stopPolling();
    }

    /** Leaves the lane to the event loop, with nothing owed and no more memory than it needs. */
    private void stopPolling() {
        readPolicy.stopPolling();
        acks.send();
        decoder.trim();
        socket.updateInterest();
    }

    @Override
    public void onRefused() {
        socket.setInputPaused(true);
    }

    @Override
    public void onSocketFrame(int id, long body, int length) {
        if (id == TcpFrames.CONNECTION) {
            Status reason = handshake.onConnectionFrame(body, length);
            if (reason != null) {
                end(reason);
            }
            return;
        }
        String violation = switch (id) {
            case TcpFrames.PUT_REQUEST -> confirmations.onRequest(body, length);
            case TcpFrames.PUT_ACK -> confirmations.onAck(body, length);
            case TcpFrames.ACK_MODE -> acks.onModeFrame(body, length);
            default -> null;
        };
        if (violation != null) {
            onViolation(violation);
        } else if (id == TcpFrames.PUT_REQUEST) {
            writer.requestTurn();
        } else if (id == TcpFrames.PUT_ACK) {
            writer.announceWritable();
        }
    }

    @Override
    public void onViolation(String what) {
        end(Failures.violation(socket.peer(), what));
    }

    /** Ends the lane and reports that, which only a read turn may do. */
    private void end(Status reason) {
        if (!socket.isClosed()) {
            LaneEvents listener = events;
            // After a bad buffer the connection itself is sound, so the frames before it must still arrive.
            free(reason.equals(Status.INVALID_BUFFER));
            listener.onClosed(reason);
        }
    }

    private void free(boolean linger) {
        events = NoEvents.INSTANCE;
        stack.lanes.remove(this);
        handshake.cancel();
        decoder.close();
        writer.close();
        socket.close(linger);
    }
}
