package dev.weft.testing.memory;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** Connections that peers have dialled, waiting for the worker to accept them. */
final class Backlog implements Source {
    private final World world;
    private final Consumer<Entry> acceptor;
    private final ArrayDeque<Entry> entries = new ArrayDeque<>(2);
    private boolean closed;

    /** The addresses are null for a lane. */
    record Entry(Socket socket, InetSocketAddress local, InetSocketAddress remote, long arrival) {}

    Backlog(World world, Consumer<Entry> acceptor) {
        this.world = world;
        this.acceptor = acceptor;
    }

    /** Any thread may call this. Returns false if nothing is accepted any more. */
    boolean offer(Socket socket, InetSocketAddress local, InetSocketAddress remote) {
        synchronized (world) {
            if (!closed) {
                entries.add(new Entry(socket, local, remote, world.arrival()));
                world.changed();
            }
            return !closed;
        }
    }

    @Override
    public long due() {
        synchronized (world) {
            return entries.isEmpty() ? World.NEVER : entries.element().arrival;
        }
    }

    @Override
    public int serve() {
        Entry next;
        synchronized (world) {
            if (due() > world.now()) {
                return 0;
            }
            next = entries.remove();
        }
        acceptor.accept(next);
        return 1;
    }

    @Override
    public void kill() {
        close();
    }

    @Override
    public void close() {
        synchronized (world) {
            closed = true;
            entries.forEach(entry -> entry.socket.close());
            entries.clear();
        }
    }
}
