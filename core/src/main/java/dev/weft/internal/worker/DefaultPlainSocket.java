package dev.weft.internal.worker;

import dev.weft.PlainSocket;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ChannelConnector;
import dev.weft.internal.request.OwnershipGuard;
import dev.weft.internal.transport.PlainClient;
import dev.weft.internal.util.SocketAddresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A {@link PlainSocket}. */
public final class DefaultPlainSocket implements PlainSocket {
    private static final int READ = SelectionKey.OP_READ;
    private static final int WRITE = SelectionKey.OP_WRITE;
    private static final Set<SocketOption<?>> OPTIONS = Set.of(
            StandardSocketOptions.TCP_NODELAY,
            StandardSocketOptions.SO_KEEPALIVE,
            StandardSocketOptions.SO_SNDBUF,
            StandardSocketOptions.SO_RCVBUF,
            StandardSocketOptions.SO_LINGER);

    private final InetSocketAddress remote;
    private @Nullable InetSocketAddress local;
    private @Nullable Engine engine;
    private @Nullable Readiness readiness;
    private @Nullable ChannelConnector connector;
    private @Nullable ByteChannel channel;

    /** An accepted client, until its first bytes have been read. */
    private @Nullable PlainClient client;

    private Status status = Status.OK;
    private volatile boolean open = true;

    DefaultPlainSocket(PlainClient accepted) {
        client = accepted;
        remote = accepted.remote;
        local = accepted.local;
    }

    DefaultPlainSocket(
            Engine owner, InetSocketAddress remote, @Nullable InetSocketAddress source, IntConsumer onReady) {
        this.remote = remote;
        Readiness events = new Readiness(owner, onReady);
        events.setInterest(SelectionKey.OP_CONNECT);
        status = Status.IN_PROGRESS;
        connector = owner.fabric.connectionManager().connectPlain(remote, source, new ChannelConnector.Handler() {
            @Override
            public void onConnected(ByteChannel connected, InetSocketAddress from) {
                local = from;
                try {
                    serve(connected, owner, events);
                    finish(Status.OK);
                } catch (WeftException refused) {
                    finish(refused.status());
                }
            }

            @Override
            public void onFailed(Status reason) {
                finish(reason);
            }

            private void finish(Status outcome) {
                status = outcome;
                events.report(SelectionKey.OP_CONNECT);
            }
        });
        join(owner, events);
    }

    @Override
    public void watch(Worker worker, IntConsumer onReady) {
        Engine owner = ((DefaultWorker) worker).engine();
        owner.requests.guard.run(() -> {
            if (engine != null || client == null) {
                throw new IllegalStateException("the socket is closed, or a worker watches it already");
            }
            Readiness events = new Readiness(owner, onReady);
            join(owner, events);
            serve(client.take(), owner, events);
        });
    }

    private void join(Engine owner, Readiness events) {
        engine = owner;
        readiness = events;
        owner.plainSockets.open.add(this);
    }

    private void serve(ByteChannel connected, Engine owner, Readiness events) {
        channel = connected;
        connected.register(
                owner.fabric.loop(),
                ready -> events.report(((ready & ByteChannel.READABLE) != 0 ? READ : 0)
                        | ((ready & ByteChannel.WRITABLE) != 0 ? WRITE : 0)));
        applyInterest(events);
    }

    @Override
    public void setInterest(int operations) {
        if ((operations & ~(READ | WRITE)) != 0) {
            throw new IllegalArgumentException("a plain socket reports only OP_READ and OP_WRITE, not " + operations);
        }
        OwnershipGuard.Token token = engine().requests.guard.enter();
        try {
            if (open) {
                Readiness events = Objects.requireNonNull(readiness);
                events.setInterest(operations | SelectionKey.OP_CONNECT);
                applyInterest(events);
            }
        } finally {
            token.exit();
        }
    }

    private void applyInterest(Readiness events) {
        int operations = events.interest();
        if (channel != null
                && !channel.setInterest(((operations & READ) != 0 ? ByteChannel.READABLE : 0)
                        | ((operations & WRITE) != 0 ? ByteChannel.WRITABLE : 0))) {
            throw new WeftException(
                    channel.lastError("cannot watch the socket to " + SocketAddresses.describe(remote)));
        }
        reportFirstBytes();
    }

    /** The event loop does not know of the bytes that the listener has read. */
    private void reportFirstBytes() {
        if (client != null && client.hasBytes() && readiness != null && (readiness.interest() & READ) != 0) {
            readiness.report(READ);
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("cannot read into a read-only buffer");
        }
        OwnershipGuard.Token token = enter();
        try {
            ByteChannel connected = connected();
            long count = target.hasRemaining() ? readSome(connected, target) : 0;
            return count == ByteChannel.END_OF_STREAM ? -1 : (int) check(connected, count);
        } finally {
            token.exit();
        }
    }

    private long readSome(ByteChannel connected, ByteBuffer target) {
        if (client == null) {
            return engine().plainSockets.read(connected, target, engine().state.pool);
        }
        long count = client.readFirstBytes(connected, target);
        if (count > 0 && !client.hasBytes()) {
            client = null;
        }
        reportFirstBytes();
        return count;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        return (int) write(new ByteBuffer[] {source});
    }

    @Override
    public long write(ByteBuffer[] sources) throws IOException {
        return write(sources, 0, sources.length);
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        OwnershipGuard.Token token = enter();
        try {
            ByteChannel connected = connected();
            return check(
                    connected,
                    engine().plainSockets.write(connected, sources, offset, offset + length, engine().state.pool));
        } finally {
            token.exit();
        }
    }

    private long check(ByteChannel connected, long result) throws IOException {
        if (result >= 0) {
            return result;
        }
        Status failure = PlainSockets.failure(
                connected, result, "the connection with " + SocketAddresses.describe(remote) + " failed");
        throw new SocketException(failure.detail(), new WeftException(failure));
    }

    private OwnershipGuard.Token enter() throws ClosedChannelException {
        if (!open) {
            throw new ClosedChannelException();
        }
        return engine().requests.guard.enter();
    }

    private Engine engine() {
        if (engine == null) {
            throw new IllegalStateException("no worker watches this socket");
        }
        return engine;
    }

    private ByteChannel connected() {
        if (channel == null) {
            throw new NotYetConnectedException();
        }
        return channel;
    }

    @Override
    public Status status() {
        return status;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) {
        if (!OPTIONS.contains(option)) {
            throw new UnsupportedOperationException("a plain socket has no option " + option);
        }
        if (option.equals(StandardSocketOptions.SO_LINGER)) {
            ifOpen(() -> connected().setOption(StandardSocketOptions.SO_LINGER, value.equals(0) ? 0 : -1));
        } else if (value instanceof Integer bytes && bytes < 0) {
            throw new IllegalArgumentException(option + " cannot be " + bytes);
        } else {
            ifOpen(() -> connected().setOption(option, Objects.requireNonNull(value, "value")));
        }
    }

    @Override
    public void shutdownOutput() {
        ifOpen(() -> connected().shutdownOutput());
    }

    private void ifOpen(Runnable action) {
        if (open) {
            engine().requests.guard.run(action);
        }
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        if (engine == null) {
            release();
        } else if (open) {
            OwnershipGuard.Token token = engine.requests.guard.enterEvenIfClosed();
            try {
                release();
            } finally {
                token.exit();
            }
        }
    }

    void release() {
        open = false;
        if (engine != null && readiness != null) {
            engine.plainSockets.open.remove(this);
            readiness.setInterest(0);
        } else if (client != null) {
            client.drop();
        }
        if (connector != null) {
            connector.cancel();
        }
        if (channel != null) {
            channel.close();
        }
        client = null;
        channel = null;
    }
}
