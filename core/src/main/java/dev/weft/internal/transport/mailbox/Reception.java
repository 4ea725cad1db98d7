package dev.weft.internal.transport.mailbox;

import dev.weft.WeftException;
import dev.weft.internal.io.linux.Acceptor;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.Watch;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.MemoryFiles;
import dev.weft.internal.os.UnixSockets;
import dev.weft.internal.os.UnixSockets.Parcel;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.ring.RingLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The accepting side of the handshake. A connection becomes a lane only after its user, greeting and memory pass. */
final class Reception implements Acceptor.Events {
    private final Office office;
    private final Fabric.Host host;
    private final Acceptor acceptor;
    private final Set<Visitor> waiting = new HashSet<>();

    /** A connection that has not greeted yet. */
    private final class Visitor implements EpollEventLoop.Handler, Runnable {
        private final int socket;
        private final int process;
        private final Watch watch;
        private final EpollEventLoop.Alarm deadline;

        Visitor(int socket, int process) {
            this.socket = socket;
            this.process = process;
            this.watch =
                    office.poller().watch(socket, EpollEventLoop.READABLE, this).owning(Descriptors::close);
            this.deadline = office.poller().alarm(this);
            deadline.start(office.connectTimeoutNanos());
            waiting.add(this);
        }

        @Override
        public void onReady(int events) {
            byte[] greeting = new byte[Greeting.LENGTH];
            Parcel parcel = UnixSockets.receive(socket, greeting);
            if (Errno.isTransient(parcel.result())) {
                return;
            }
            leave();
            if (parcel.result() <= 0) {
                Descriptors.close(socket);
                return;
            }
            Connection connection = admit(socket, process, Greeting.parse(greeting), parcel);
            Descriptors.close(parcel.descriptor());
            if (connection != null) {
                host.acceptor().accept(connection.lane());
            }
        }

        /** The time is up. */
        @Override
        public void run() {
            leave();
            refuse(socket, Refusal.SILENCE);
        }

        void leave() {
            watch.forget();
            deadline.cancel();
            waiting.remove(this);
        }
    }

    /** @throws WeftException if the worker's socket cannot be opened */
    Reception(Office office, Fabric.Host host) {
        this.office = office;
        this.host = host;
        int socket = UnixSockets.listen(Greeting.socketName(host.uuid()));
        if (socket < 0) {
            throw new WeftException(Errno.status("cannot listen on a Unix socket", socket));
        }
        this.acceptor = new Acceptor(office.poller(), socket, this);
    }

    @Override
    public void onAccepted(int socket) {
        Refusal refusal = Refusal.USER;
        Visitor visitor;
        try {
            int process = Users.admit(socket);
            refusal = Refusal.RESOURCES;
            visitor = new Visitor(socket, process);
        } catch (WeftException failure) {
            refuse(socket, refusal);
            return;
        }
        // The greeting is usually there already.
        visitor.onReady(EpollEventLoop.READABLE);
    }

    @Override
    public void onStalled(String reason) {
        office.log().warnRarely("mailbox accept", "Cannot accept mailbox connections for now: " + reason);
    }

    void close() {
        acceptor.close();
        for (Visitor visitor : new ArrayList<>(waiting)) {
            visitor.leave();
            Descriptors.close(visitor.socket);
        }
    }

    /** Returns null after refusing. */
    private @Nullable Connection admit(int socket, int process, Greeting greeting, Parcel parcel) {
        Refusal refusal = objection(greeting, parcel);
        if (refusal != null) {
            refuse(socket, refusal);
            return null;
        }
        Connection connection = null;
        try {
            connection = new Connection(office, socket, parcel.descriptor(), new RingLayout(greeting.bulkLength()), 1);
            connection.start(process);
            connection.lane().open();
            return connection;
        } catch (WeftException failure) {
            Refusal.RESOURCES.send(socket);
            if (connection == null) {
                Descriptors.close(socket);
            } else {
                connection.lane().close();
            }
            log(Refusal.RESOURCES, failure.status().detail());
            return null;
        }
    }

    private static @Nullable Refusal objection(Greeting greeting, Parcel parcel) {
        if (parcel.result() != Greeting.LENGTH
                || greeting.version() != RingLayout.VERSION
                || !RingLayout.isBulkLength(greeting.bulkLength())) {
            return Refusal.GREETING;
        }
        if (parcel.descriptor() < 0) {
            return parcel.truncated() ? Refusal.DESCRIPTORS : Refusal.MEMORY;
        }
        long length = new RingLayout(greeting.bulkLength()).length();
        return MemoryFiles.isSealedAt(parcel.descriptor(), length) ? null : Refusal.MEMORY;
    }

    private void refuse(int socket, Refusal refusal) {
        refusal.send(socket);
        Descriptors.close(socket);
        log(refusal, refusal.reason);
    }

    /** Another user's worker is no fault: it goes on to TCP. */
    private void log(Refusal refusal, String reason) {
        String message = "Refused a mailbox connection: " + reason;
        if (refusal == Refusal.USER) {
            office.log().debug(message);
        } else {
            office.log().warnRarely("mailbox " + refusal, message);
        }
    }
}
