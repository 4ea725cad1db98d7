package dev.weft.internal.transport.mailbox;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.MemoryFiles;
import dev.weft.internal.os.UnixSockets;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.ring.RingLayout;

/**
 * The dialling side of the handshake. It waits for no answer: once the greeting is sent, the kernel holds the memory for
 * the peer. So a dial ends within the call that starts it, unless the peer's backlog is full.
 */
final class Dial implements Runnable {
    private static final long RETRY_NANOS = 5_000_000;

    private final Office office;
    private final String name;
    private final RingLayout layout;
    private final int socket;
    private final Connection connection;
    private final EpollEventLoop.Alarm retry;
    private final long started;
    private final int file;
    private final Resources.Entry openFile;

    private Dial(Office office, String name, RingLayout layout, int socket, int file) {
        this.office = office;
        this.name = name;
        this.layout = layout;
        this.socket = socket;
        this.file = file;
        this.connection = new Connection(office, socket, file, layout, 0);
        this.openFile = office.poller().resources().add(() -> Descriptors.close(file));
        this.retry = office.poller().alarm(this);
        this.started = office.poller().nanoTime();
        connection.await(this);
    }

    /** @throws WeftException if it fails at once */
    static Lane start(Office office, long uuid, RingLayout layout) {
        String name = Greeting.socketName(uuid);
        int socket = UnixSockets.open();
        if (socket < 0) {
            throw new WeftException(Errno.status("cannot open a Unix socket", socket));
        }
        int file = -1;
        boolean connected;
        Dial dial;
        try {
            connected = connect(socket, name);
            file = createMemory(layout);
            dial = new Dial(office, name, layout, socket, file);
        } catch (WeftException failure) {
            Descriptors.close(socket);
            Descriptors.close(file);
            throw failure;
        }
        try {
            dial.proceed(connected);
        } catch (WeftException failure) {
            dial.connection.lane().close();
            throw failure;
        }
        return dial.connection.lane();
    }

    /**
     * Returns the descriptor of sealed memory for a pair of lanes.
     *
     * @throws WeftException if none can be made
     */
    static int createMemory(RingLayout layout) {
        int file = MemoryFiles.create("weft-mailbox", layout.length());
        int result = file < 0 ? file : MemoryFiles.seal(file, true);
        if (result < 0) {
            Descriptors.close(file);
            throw new WeftException(Errno.status("cannot make sealed shared memory with memfd_create", result));
        }
        return file;
    }

    /** Tries again. */
    @Override
    public void run() {
        try {
            proceed(connect(socket, name));
        } catch (WeftException failure) {
            connection.lane().end(failure.status());
        }
    }

    /** Frees what only dialling needs. */
    void finish() {
        retry.cancel();
        openFile.release();
    }

    private static boolean connect(int socket, String name) {
        int result = UnixSockets.connect(socket, name);
        if (result == -Errno.ECONNREFUSED) {
            throw new WeftException(Status.UNREACHABLE.withDetail(
                    "the peer is on another host or in another network namespace, or it has closed"));
        }
        if (result < 0 && !Errno.isTransient(result)) {
            throw new WeftException(Errno.status("cannot connect to the peer's Unix socket", result));
        }
        return result == 0;
    }

    private void proceed(boolean connected) {
        if (connected) {
            greet();
        } else if (office.poller().nanoTime() - started < office.connectTimeoutNanos()) {
            retry.start(RETRY_NANOS);
        } else {
            throw new WeftException(Status.TIMED_OUT.withDetail("the peer's backlog of connections stayed full"));
        }
    }

    private void greet() {
        int process = Users.admit(socket);
        long result = UnixSockets.send(socket, Greeting.of(layout).toBytes(), file);
        finish();
        // A peer that has hung up already may have left its reason on the socket.
        if (result < 0 && result != -Errno.EPIPE && result != -Errno.ECONNRESET) {
            throw new WeftException(Errno.status("cannot pass the shared memory to the peer", result));
        }
        connection.start(process);
        if (result >= 0) {
            connection.lane().open();
        }
    }
}
