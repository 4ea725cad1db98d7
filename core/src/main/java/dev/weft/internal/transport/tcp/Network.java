package dev.weft.internal.transport.tcp;

import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.TcpSockets;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** All that one worker has on TCP, which its transport and its switchboard share. */
public final class Network {
    /** The transport's name. */
    public static final String NAME = "tcp";

    /** Native UCX counts its sockets from 0 and merges those with equal numbers, so it never merges one of ours. */
    private static final long FIRST_NUMBER = 1L << 62;

    final TcpOptions options;
    final NetworkDevices devices;
    final EpollEventLoop poller;
    final Fabric.Host host;
    final Log log;
    final Scheduler scheduler;
    final BufferPool pool;
    final Vectors vectors = new Vectors();
    final Liveness liveness;
    final WaitingRoom waitingRoom;
    final DataPorts ports = new DataPorts(this);
    final Set<TcpLane> lanes = new HashSet<>();
    final Set<TcpCall> calls = new HashSet<>();
    final Set<Door> doors = new HashSet<>();
    final Set<Greeting> greetings = new HashSet<>();
    final Set<Lingerer> lingerers = new HashSet<>();
    private final Scratch scratch = Scratch.of(TcpSockets.INFO_SCRATCH_LENGTH);
    private final List<Resources.Entry> memory;
    private long nextNumber = FIRST_NUMBER;
    private boolean closed;

    /** Opens no socket yet. */
    public Network(Settings settings, NetworkDevices devices, EpollEventLoop poller, Fabric.Host host) {
        this.options = new TcpOptions(settings);
        this.devices = devices;
        this.poller = poller;
        this.host = host;
        memory = List.of(
                poller.resources().add(vectors::close), poller.resources().add(scratch::close));
        log = settings.log();
        scheduler = new Scheduler(poller);
        pool = new BufferPool(poller.allocator(), Math.max(options.sendLimitToWeft, options.receiveLimit));
        liveness = new Liveness(poller, options.peerTimeout, scratch.address());
        waitingRoom = new WaitingRoom(poller, options.connectTimeout);
    }

    /** Returns the transport, which moves the frames of every lane here. Closing it closes all of this. */
    public Transport transport() {
        return new TcpTransport(this);
    }

    /** Returns the connectionManager. Closing it closes all of this. */
    public ConnectionManager connectionManager() {
        return new TcpSwitchboard(this);
    }

    long nextNumber() {
        return nextNumber++;
    }

    /** Returns memory for one system call's answer. */
    long scratch() {
        return scratch.address();
    }

    /** Closes a lane's socket; if {@code linger}, not before its output has arrived. */
    void retire(int socket, boolean linger) {
        if (linger && !closed && Lingerer.isNeeded(socket, scratch())) {
            try {
                lingerers.add(new Lingerer(this, socket));
                return;
            } catch (WeftException refused) {
                log.debug("Closing a socket with output in flight: " + refused.getMessage());
            }
        }
        TcpSockets.close(socket);
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        List.copyOf(doors).forEach(Door::close);
        List.copyOf(greetings).forEach(Greeting::close);
        List.copyOf(calls).forEach(TcpCall::close);
        List.copyOf(lanes).forEach(TcpLane::close);
        List.copyOf(lingerers).forEach(Lingerer::close);
        liveness.close();
        scheduler.close();
        pool.close();
        memory.forEach(Resources.Entry::release);
    }
}
