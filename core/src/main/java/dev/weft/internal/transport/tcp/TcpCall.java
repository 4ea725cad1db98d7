package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.os.TcpSockets;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Lane;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A call, for as long as one worker serves it. */
final class TcpCall implements ControlConnection, EpollEventLoop.Handler, Dialler.Outcome, WaitingRoom.Guest {
    private final Network network;
    private final CallSocket line;
    private ControlConnection.Events events = Unbound.EVENTS;
    private @Nullable Dialler dialler;
    private @Nullable Watch watch;
    private boolean closed;

    private TcpCall(Network network, CallSocket line) {
        this.network = network;
        this.line = line;
    }

    /** @throws WeftException if it fails at once */
    static TcpCall connect(Network network, InetSocketAddress target, @Nullable InetSocketAddress source) {
        TcpCall call = new TcpCall(network, new CallSocket(-1, new InetSocketAddress(0), target));
        call.dialler = new Dialler(network, target, source, network.options.connectTimeout, call);
        network.calls.add(call);
        return call;
    }

    /** Serves a new caller, who must speak in time. */
    static TcpCall accept(Network network, CallSocket line) {
        TcpCall call = serve(network, line);
        network.waitingRoom.enter(call);
        return call;
    }

    /** @throws WeftException if the socket cannot be watched, which leaves it open */
    static TcpCall serve(Network network, CallSocket line) {
        TcpCall call = new TcpCall(network, line);
        call.watch();
        network.calls.add(call);
        return call;
    }

    @Override
    public void bind(ControlConnection.Events events) {
        this.events = events;
    }

    @Override
    public InetSocketAddress localAddress() {
        return line.local();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return line.remote;
    }

    @Override
    public void send(int status, byte[] data) {
        if (!closed) {
            line.add(status, data);
            write();
        }
    }

    @Override
    public void finish() {
        if (!closed) {
            line.finish();
            write();
        }
    }

    @Override
    public Detached detach() {
        leaveWithSocket();
        return new ParkedCall(line);
    }

    @Override
    public Lane toLane() {
        leaveWithSocket();
        TcpLane lane = new TcpLane(network);
        lane.opening().adopt(line.socket(), line.remote, line.unwritten());
        return lane;
    }

    @Override
    public void close() {
        if (!closed) {
            leave();
            line.close();
        }
    }

    @Override
    public void onConnected(int socket, InetSocketAddress local) {
        line.onConnected(socket, local);
        try {
            watch();
        } catch (WeftException refused) {
            end(refused.status());
            return;
        }
        events.onConnected();
    }

    @Override
    public void onFailed(Status reason) {
        end(reason);
    }

    @Override
    public void evict(Status reason) {
        end(reason);
    }

    @Override
    public void onReady(int ready) {
        write();
        CallSocket.Message message;
        try {
            message = line.read();
        } catch (WeftException ended) {
            end(ended.status());
            return;
        }
        if (message != null) {
            network.waitingRoom.leave(this);
            events.onMessage(message.status(), message.data());
        }
    }

    private void watch() {
        watch = network.poller
                .watch(line.socket(), EpollEventLoop.READABLE, this)
                .owning(TcpSockets::close);
        write();
    }

    private void write() {
        line.write();
        if (watch != null) {
            watch.change(EpollEventLoop.READABLE | (line.unwritten().length > 0 ? EpollEventLoop.WRITABLE : 0));
        }
    }

    private void end(Status reason) {
        close();
        events.onClosed(reason);
    }

    private void leaveWithSocket() {
        if (closed || line.socket() < 0) {
            throw new IllegalStateException("the call with " + Failures.describe(line.remote) + " is not connected");
        }
        leave();
    }

    private void leave() {
        closed = true;
        network.calls.remove(this);
        network.waitingRoom.leave(this);
        if (dialler != null) {
            dialler.cancel();
        }
        if (watch != null) {
            watch.forget();
        }
    }
}
