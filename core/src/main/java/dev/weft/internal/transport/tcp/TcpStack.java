package dev.weft.internal.transport.tcp;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.ChannelFactory;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.io.Host;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.security.Security;
import dev.weft.internal.security.TlsChannel;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Transport;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One worker's TCP state, which its transport and its connection manager share. */
public final class TcpStack {
    /** The transport's name. */
    public static final String NAME = "tcp";

    /** Native UCX counts its sockets from 0 and merges those with equal numbers, so it never merges one of ours. */
    private static final long FIRST_NUMBER = 1L << 62;

    /** Room for the socket's own frames, and for the headers of the longest bodies. */
    private static final int BUFFER_MARGIN = 1024;

    final TcpOptions options;
    final NetworkDevices devices;
    final Host host;
    final EventLoop loop;
    final ChannelFactory channels;
    final Consumer<Lane> acceptor;
    final Log log;
    final long uuid;
    final @Nullable Security security;
    final Scheduler scheduler;
    final BufferPool pool;
    final LivenessMonitor liveness;
    final PendingAccepts pendingAccepts;
    final OutgoingHandshakes outgoingHandshakes = new OutgoingHandshakes();
    final GatherList ranges = new GatherList();
    final DataPorts ports = new DataPorts(this);

    // What is open. The sets keep their order, so that a simulation repeats exactly.
    final Set<TcpLane> lanes = new LinkedHashSet<>();
    final Set<TcpControlConnection> controlConnections = new LinkedHashSet<>();
    final Set<TcpListenSocket> listenSockets = new LinkedHashSet<>();
    final Set<HelloReader> helloReaders = new LinkedHashSet<>();
    final Set<LingeringClose> lingering = new LinkedHashSet<>();

    private final int bufferCapacity;
    private long nextNumber = FIRST_NUMBER;
    private boolean closed;

    /** Opens no socket yet. */
    public TcpStack(NetworkDevices devices, EventLoop loop, ChannelFactory channels, Fabric.Host worker) {
        this.devices = devices;
        this.loop = loop;
        this.channels = channels;
        options = new TcpOptions(devices.settings, devices.host);
        host = devices.host;
        acceptor = worker.acceptor();
        uuid = worker.uuid();
        security = worker.security();
        log = devices.settings.log();
        scheduler = new Scheduler(loop);
        int longestFrame = Math.max(options.sendLimitToWeft, options.receiveLimit);
        bufferCapacity = Math.max(OutboundBuffer.FULL_WRITE, longestFrame) + BUFFER_MARGIN;
        // The pool rounds a length up by as much as an eighth.
        pool = new BufferPool(bufferCapacity, (long) SocketBuffer.SHARED_BLOCKS * bufferCapacity * 9 / 8);
        liveness = new LivenessMonitor(loop, options.peerTimeout);
        pendingAccepts = new PendingAccepts(loop, host.socketLimit(), options.connectTimeout, security != null);
    }

    /** Returns the transport, which moves the frames of every lane here. Closing it closes the whole stack. */
    public Transport transport() {
        return new TcpTransport(this);
    }

    /** Returns the connection manager. Closing it closes the whole stack. */
    public ConnectionManager connectionManager() {
        return new TcpConnectionManager(this);
    }

    /** Returns what the peer of a channel has proved, if the channel is secured. */
    static @Nullable Credentials credentialsOf(@Nullable ByteChannel channel) {
        return channel instanceof TlsChannel secured ? secured.credentials() : null;
    }

    /** Logs why an accepted connection has ended early. Health checks and port scans are not worth a warning. */
    void logRefusal(String message, Status reason) {
        if (reason.equals(Status.AUTHENTICATION_FAILED)) {
            warnOfStranger(log.ration("tcp authentication", message));
        } else {
            log.debug(message);
        }
    }

    /** Logs a warning that a stranger can cause. The first one of a process takes the logging system tens of milliseconds. */
    void warnOfStranger(@Nullable String message) {
        if (message != null && security != null) {
            loop.offload(() -> log.warn(message), () -> {});
        } else if (message != null) {
            log.warn(message);
        }
    }

    long nextNumber() {
        return nextNumber++;
    }

    SocketBuffer newBuffer() {
        return new SocketBuffer(pool, bufferCapacity);
    }

    /** Closes a lane's channel once its output has arrived. */
    void closeAfterOutput(ByteChannel channel) {
        if (!closed && channel.hasUndeliveredOutput()) {
            channel.deregister();
            try {
                lingering.add(new LingeringClose(this, channel));
                return;
            } catch (WeftException refused) {
                log.debug("Closing a socket with output in flight: " + refused.getMessage());
            }
        }
        channel.close();
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        outgoingHandshakes.close();
        List.copyOf(listenSockets).forEach(TcpListenSocket::close);
        List.copyOf(helloReaders).forEach(HelloReader::close);
        List.copyOf(controlConnections).forEach(TcpControlConnection::close);
        List.copyOf(lanes).forEach(TcpLane::close);
        List.copyOf(lingering).forEach(LingeringClose::close);
        liveness.close();
        scheduler.close();
        pool.close();
    }
}
