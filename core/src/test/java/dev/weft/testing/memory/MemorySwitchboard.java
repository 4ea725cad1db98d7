package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.SocketPairing;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Places and takes calls in a {@link World}, where every address is local. */
final class MemorySwitchboard implements ConnectionManager {
    final MemoryLoop loop;

    private final World world;

    MemorySwitchboard(World world, MemoryLoop loop) {
        this.world = world;
        this.loop = loop;
    }

    @Override
    public ListenSocket listen(InetSocketAddress address, Consumer<ControlConnection> acceptor) {
        MemoryLine line = new MemoryLine(world, loop, address.getPort() == 0 ? freePort(address) : address, acceptor);
        world.bind(line);
        loop.calls.add(line);
        return line;
    }

    @Override
    public ControlConnection connect(InetSocketAddress address, InetSocketAddress source) {
        InetSocketAddress local = source == null || source.getPort() == 0 ? freePort(address) : source;
        Socket socket = Socket.connect(world);
        MemoryLine line = world.line(address);
        if (line != null && line.backlog.offer(socket.peer(), address, local)) {
            return new MemoryCall(world, loop, socket, local, address, world.arrival());
        }
        socket.sever(Status.CONNECTION_REFUSED.withDetail("nothing listens at " + address));
        socket.peer().close();
        return new MemoryCall(world, loop, socket, local, address, World.NEVER);
    }

    @Override
    public SocketPairing pair(InetAddress local) {
        throw new WeftException(Status.UNSUPPORTED.withDetail("an in-memory world has no native peers"));
    }

    @Override
    public String whyExcluded(InetAddress local) {
        return null;
    }

    @Override
    public void close() {
        loop.calls.close();
    }

    private InetSocketAddress freePort(InetSocketAddress host) {
        return new InetSocketAddress(host.getAddress(), world.freePort());
    }
}
