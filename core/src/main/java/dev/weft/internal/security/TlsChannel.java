package dev.weft.internal.security;

import dev.weft.Status;
import dev.weft.internal.config.Log;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * An established TLS connection over another channel. After a write that was not taken whole, the next write must start
 * with the same bytes as the rest of that one, as it does for any writer of a stream.
 */
public final class TlsChannel implements ByteChannel {
    private final ByteChannel socket;
    private final Security security;
    private final SSLEngine engine;
    private final Credentials credentials;
    private final RecordReader reader;
    private final RecordWriter writer;

    /** The worker's, while it is registered. */
    private @Nullable TlsBuffers buffers;

    private @Nullable EventLoop loop;

    /** Reports input that has left the socket, of which the loop therefore knows nothing. */
    private EventLoop.@Nullable Timer reminder;

    private boolean wantsInput;
    private boolean outputClosed;

    TlsChannel(ByteChannel socket, Security security, SSLEngine engine, Credentials credentials) {
        this.socket = socket;
        this.security = security;
        this.engine = engine;
        this.credentials = credentials;
        // The JDK's AES-GCM is three times as fast on arrays, and a native engine would copy them.
        boolean prefersHeap = engine.getClass().getModule().equals(SSLEngine.class.getModule());
        reader = new RecordReader(socket, engine, prefersHeap);
        writer = new RecordWriter(socket, engine, prefersHeap);
    }

    public Credentials credentials() {
        return credentials;
    }

    @Override
    public void register(EventLoop eventLoop, Handler handler) {
        socket.register(eventLoop, handler);
        loop = eventLoop;
        buffers = TlsBuffers.of(eventLoop);
        reminder = eventLoop.newTimer(() -> handler.onReady(READABLE));
        wantsInput = true;
        updateReminder();
    }

    @Override
    public boolean setInterest(int events) {
        if (wantsInput != ((events & READABLE) != 0)) {
            wantsInput = !wantsInput;
            updateReminder();
        }
        return socket.setInterest(events);
    }

    private void updateReminder() {
        if (reminder == null || loop == null) {
            return;
        }
        if (!wantsInput || !reader.hasResult()) {
            reminder.cancel();
        } else if (!reminder.isPending()) {
            reminder.start(0);
            loop.pollSoon();
        }
    }

    @Override
    public void deregister() {
        socket.deregister();
        if (reminder != null) {
            reminder.cancel();
        }
        reminder = null;
        loop = null;
        buffers = null;
    }

    /** A channel that belongs to no worker is only rejected or closed, on any thread, so it can afford its own. */
    private TlsBuffers buffers() {
        if (buffers == null) {
            buffers = TlsBuffers.forOneRecord();
        }
        return buffers;
    }

    @Override
    public long read(long address, int length) {
        return read(MemorySegment.NULL, 0, 0, address, length);
    }

    @Override
    public long read(MemorySegment segment, long offset, int length, long tail, int tailLength) {
        long result = reader.read(segment, offset, length, tail, tailLength, buffers());
        if (reader.takeAnswerDue() && !outputClosed) {
            writeOwnRecords();
        }
        updateReminder();
        return result == END_OF_STREAM && reader.isTruncated() ? FAILED : result;
    }

    @Override
    public long discardInput() {
        return socket.discardInput();
    }

    @Override
    public long write(long address, int length) {
        GatherList range = buffers().oneRange;
        range.clear();
        range.add(address, length);
        return write(range);
    }

    @Override
    public long write(GatherList ranges) {
        if (reader.failure() == null) {
            try {
                return writer.write(ranges, buffers());
            } catch (SSLException | RuntimeException broken) {
                fail(broken);
            }
        }
        return FAILED;
    }

    private void writeOwnRecords() {
        try {
            writer.writeOwnRecords(buffers());
        } catch (SSLException | RuntimeException broken) {
            fail(broken);
        }
    }

    private void fail(Exception cause) {
        reader.fail(cause instanceof SSLException own ? own : new SSLException(cause));
        updateReminder();
    }

    @Override
    public Status lastError(String action) {
        SSLException failure = reader.failure();
        if (failure != null) {
            return Status.AUTHENTICATION_FAILED.withDetail(action + ": TLS has refused a record, as it does when bytes"
                    + " are changed, replayed, reflected or lost on their way [" + Log.escape(failure.toString())
                    + "]");
        }
        return reader.isTruncated()
                ? Status.CONNECTION_RESET.withDetail(
                        action + ": it ended without TLS's closing alert, so the peer died or the stream was truncated")
                : socket.lastError(action);
    }

    /** Sends the closing alert, or the one that says what has failed. Behind unwritten output it could not leave. */
    private void closeOutput() {
        if (!outputClosed) {
            outputClosed = true;
            engine.closeOutbound();
            if (!writer.hasBacklog()) {
                writeOwnRecords();
            }
        }
    }

    @Override
    public void shutdownOutput() {
        closeOutput();
        socket.shutdownOutput();
    }

    @Override
    public void close() {
        closeOutput();
        deregister();
        socket.close();
        security.release(engine);
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return socket.localAddress();
    }

    @Override
    public boolean hasUndeliveredOutput() {
        return socket.hasUndeliveredOutput();
    }

    @Override
    public void setNagle(boolean enabled) {
        socket.setNagle(enabled);
    }

    @Override
    public void acknowledgeNow() {
        socket.acknowledgeNow();
    }

    @Override
    public void limitBackoff(long nanos) {
        socket.limitBackoff(nanos);
    }

    /** It counts records, which are longer than their plaintext. */
    @Override
    public int unsentBytes() {
        return socket.unsentBytes();
    }

    @Override
    public int unacknowledgedBytes() {
        return socket.unacknowledgedBytes();
    }

    @Override
    public long silenceNanos() {
        return socket.silenceNanos();
    }
}
