package dev.weft.testing.memory;

import java.util.ArrayDeque;

/** Connections that have been made to a worker, in the order in which it will accept them. */
abstract class Backlog<C> implements Source {
    private record Entry<C>(C connection, long arrival) {}

    private final World world;
    private final ArrayDeque<Entry<C>> entries = new ArrayDeque<>(2);

    Backlog(World world) {
        this.world = world;
    }

    abstract void accept(C connection);

    /** Ends a connection that will never be accepted. */
    abstract void drop(C connection);

    /** Any thread may call this, with the world locked. */
    final void offer(C connection) {
        entries.add(new Entry<>(connection, world.arrival()));
        world.changed();
    }

    @Override
    public final long readyTime() {
        return entries.isEmpty() ? World.NEVER : entries.element().arrival();
    }

    @Override
    public final void serve() {
        C next;
        synchronized (world) {
            next = entries.remove().connection();
        }
        accept(next);
    }

    final void dropAll() {
        synchronized (world) {
            entries.forEach(entry -> drop(entry.connection()));
            entries.clear();
        }
    }
}
