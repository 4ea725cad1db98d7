package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.SocketAddresses;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A control connection, for as long as one worker serves it. */
final class TcpControlConnection
        implements ControlConnection, ByteChannel.Handler, ConnectAttempt.Handler, PendingAccepts.Entry {
    private enum State {
        CONNECTING,
        CONNECTED,
        /** Closed, detached or turned into a lane. */
        RELEASED
    }

    private final TcpStack stack;
    private ControlSocket socket;
    private ControlConnection.Events events = NoEvents.INSTANCE;
    private State state = State.CONNECTING;
    private @Nullable ConnectAttempt attempt;

    // A client's state until the server has answered, for connecting again.
    private @Nullable InetSocketAddress source;
    private ControlSocket.@Nullable Message request;
    private boolean awaitsAnswer;

    private final Retries retries = new Retries();

    private TcpControlConnection(TcpStack stack, ControlSocket socket) {
        this.stack = stack;
        this.socket = socket;
    }

    /** @throws WeftException if it fails at once */
    static TcpControlConnection connect(TcpStack stack, InetSocketAddress target, @Nullable InetSocketAddress source) {
        TcpControlConnection connection = new TcpControlConnection(stack, new ControlSocket(target));
        connection.source = source;
        connection.awaitsAnswer = true;

        connection.startAttempt();
        stack.controlConnections.add(connection);
        return connection;
    }

    private void startAttempt() {
        retries.onStart(stack.loop.nanoTime());
        attempt = new ConnectAttempt(stack, socket.remote, source, stack.options.connectTimeout, this);
    }

    /** Serves a new client, whose first message must come in time. */
    static TcpControlConnection accept(TcpStack stack, ControlSocket socket) {
        TcpControlConnection connection = adopt(stack, socket);
        stack.pendingAccepts.add(connection, socket.remote.getAddress());
        return connection;
    }

    /** @throws WeftException if the channel cannot be served, which leaves it open */
    static TcpControlConnection adopt(TcpStack stack, ControlSocket socket) {
        TcpControlConnection connection = new TcpControlConnection(stack, socket);
        connection.register();
        stack.controlConnections.add(connection);
        return connection;
    }

    @Override
    public void bind(ControlConnection.Events events) {
        this.events = events;
    }

    @Override
    public InetSocketAddress localAddress() {
        return socket.local();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return socket.remote;
    }

    @Override
    public @Nullable Credentials credentials() {
        return socket.credentials();
    }

    @Override
    public void send(int status, byte[] data) {
        if (state != State.RELEASED) {
            if (awaitsAnswer) {
                request = new ControlSocket.Message(status, data);
            }
            socket.add(status, data);
            write();
        }
    }

    @Override
    public void finish() {
        if (state != State.RELEASED) {
            socket.finish();
            write();
        }
    }

    @Override
    public Detached detach() {
        releaseConnected();
        return new DetachedConnection(socket);
    }

    @Override
    public Lane toLane() {
        releaseConnected();
        TcpLane lane = new TcpLane(stack);
        lane.handshake().adopt(socket.channel(), socket.remote, socket.unwritten());
        return lane;
    }

    @Override
    public void close() {
        if (state != State.RELEASED) {
            release();
            socket.close();
        }
    }

    @Override
    public void onReached() {
        events.onReached();
    }

    @Override
    public void onConnected(ByteChannel channel, InetSocketAddress local) {
        socket.attach(channel, local);
        try {
            register();
        } catch (WeftException refused) {
            end(refused.status());
            return;
        }
        if (request == null || !retries.hasRetried()) {
            events.onConnected();
        } else {
            events.onReconnected();
            send(request.status(), request.data());
        }
    }

    @Override
    public void onFailed(Status reason) {
        end(retries.explain(reason));
    }

    @Override
    public boolean catchUp() {
        onReady(ByteChannel.READABLE);
        return false;
    }

    @Override
    public void evict(Status reason) {
        end(reason);
    }

    @Override
    public void onReady(int ready) {
        write();
        ControlSocket.Message message;
        try {
            message = socket.read();
        } catch (WeftException ended) {
            if (request != null
                    && ended.status().equals(Status.PROTOCOL_ERROR)
                    && retries.take(stack.loop.nanoTime())) {
                retries.onRetry(ended.status());
                connectAgain();
                return;
            }
            stack.logRefusal("A control connection has ended: " + ended.status().detail(), ended.status());
            end(ended.status());
            return;
        }
        if (message != null && request != null && Arrays.equals(message.data(), request.data())) {
            end(Failures.violation(
                    SocketAddresses.describe(socket.remote), "our own message back, as an echo server does"));
        } else if (message != null) {
            awaitsAnswer = false;
            request = null;

            stack.pendingAccepts.remove(this);
            events.onMessage(message.status(), message.data());
        }
    }

    private void connectAgain() {
        socket.close();
        socket = new ControlSocket(socket.remote);
        state = State.CONNECTING;
        try {
            startAttempt();
        } catch (WeftException failure) {
            end(failure.status());
        }
    }

    private void register() {
        socket.channel().register(stack.loop, this);
        state = State.CONNECTED;
        write();
    }

    private void write() {
        if (state == State.CONNECTED) {
            socket.write();
            socket.channel()
                    .setInterest(ByteChannel.READABLE | (socket.unwritten().length > 0 ? ByteChannel.WRITABLE : 0));
        }
    }

    private void end(Status reason) {
        close();
        events.onClosed(reason);
    }

    private void releaseConnected() {
        if (state != State.CONNECTED) {
            throw new IllegalStateException(
                    "the connection with " + SocketAddresses.describe(socket.remote) + " is not connected");
        }
        release();
    }

    /** Takes the connection off this worker, and leaves its channel open. */
    private void release() {
        if (state == State.CONNECTED) {
            socket.channel().deregister();
        } else if (attempt != null) {
            attempt.cancel();
        }
        state = State.RELEASED;
        stack.controlConnections.remove(this);
        stack.pendingAccepts.remove(this);
    }
}
