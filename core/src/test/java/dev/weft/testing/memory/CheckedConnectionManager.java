package dev.weft.testing.memory;

import dev.weft.internal.security.Credentials;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.SocketPairing;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** The real connection manager, whose control connections turn into {@link CheckedLane}s. */
record CheckedConnectionManager(ConnectionManager real, LaneChecker checker) implements ConnectionManager {
    private record Connection(ControlConnection real, LaneChecker checker) implements ControlConnection {
        @Override
        public void bind(ControlConnection.Events events) {
            real.bind(events);
        }

        @Override
        public InetSocketAddress localAddress() {
            return real.localAddress();
        }

        @Override
        public InetSocketAddress remoteAddress() {
            return real.remoteAddress();
        }

        @Override
        public Credentials credentials() {
            return real.credentials();
        }

        @Override
        public void send(int status, byte[] data) {
            real.send(status, data);
        }

        @Override
        public void finish() {
            real.finish();
        }

        @Override
        public Detached detach() {
            return new DetachedConnection(real.detach());
        }

        @Override
        public Lane toLane() {
            return checker.wrap(real.toLane());
        }

        @Override
        public void close() {
            real.close();
        }
    }

    private record DetachedConnection(ControlConnection.Detached real) implements ControlConnection.Detached {
        @Override
        public ControlConnection attach(ConnectionManager manager) {
            CheckedConnectionManager target = (CheckedConnectionManager) manager;
            return new Connection(real.attach(target.real), target.checker);
        }

        @Override
        public void reject(int status) {
            real.reject(status);
        }
    }

    @Override
    public ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor) {
        return real.listen(address, connection -> acceptor.accept(new Connection(connection, checker)));
    }

    @Override
    public ControlConnection connect(InetSocketAddress address, InetSocketAddress source) {
        return new Connection(real.connect(address, source), checker);
    }

    @Override
    public SocketPairing pair(InetAddress local) {
        return real.pair(local);
    }

    @Override
    public String whyExcluded(InetAddress local) {
        return real.whyExcluded(local);
    }

    @Override
    public void close() {
        real.close();
    }
}
