package dev.weft.testing.memory;

import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.ControlConnection;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** A listening address in a {@link World}. */
final class MemoryLine implements ConnectionManager.ListenSocket, Source {
    final Backlog backlog;

    private final World world;
    private final MemoryLoop loop;
    private final InetSocketAddress address;

    MemoryLine(World world, MemoryLoop loop, InetSocketAddress address, Consumer<ControlConnection> acceptor) {
        this.world = world;
        this.loop = loop;
        this.address = address;
        this.backlog = new Backlog(
                world,
                entry -> acceptor.accept(
                        new MemoryCall(world, loop, entry.socket(), entry.local(), entry.remote(), World.NEVER)));
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public long due() {
        return backlog.due();
    }

    @Override
    public int serve() {
        return backlog.serve();
    }

    @Override
    public void kill() {
        close();
    }

    @Override
    public void close() {
        world.unbind(this);
        backlog.close();
        loop.calls.remove(this);
    }
}
