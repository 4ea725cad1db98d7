package dev.weft.internal.io;

import dev.weft.internal.util.Cleanup;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * The descriptors, memory and device objects of one worker. If the worker becomes unreachable without being closed,
 * those that remain are released on another thread, newest first.
 *
 * <p>A release must refer only to its resource. A lane, a timer or a handler leads to the worker, which would then
 * never be unreachable.
 */
public final class Resources {
    private final SequencedSet<Entry> entries = new LinkedHashSet<>();

    /** One resource. */
    public final class Entry {
        private final Runnable release;

        private Entry(Runnable release) {
            this.release = release;
        }

        /** Releases it, unless it has been released or forgotten. */
        public void release() {
            if (remove(this)) {
                release.run();
            }
        }

        /** Leaves releasing it to the caller. */
        public void forget() {
            remove(this);
        }
    }

    /** @param owner is reachable from all that uses the resources */
    public Resources(Object owner) {
        Cleanup.register(owner, this::releaseAll);
    }

    public synchronized Entry add(Runnable release) {
        Entry entry = new Entry(release);
        entries.add(entry);
        return entry;
    }

    private synchronized boolean remove(Entry entry) {
        return entries.remove(entry);
    }

    private synchronized void releaseAll() {
        while (!entries.isEmpty()) {
            entries.getLast().release();
        }
    }
}
