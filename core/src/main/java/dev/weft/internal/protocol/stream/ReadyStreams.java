package dev.weft.internal.protocol.stream;

import dev.weft.internal.session.Session;
import dev.weft.internal.util.IntrusiveQueue;
import org.jspecify.annotations.Nullable;

/**
 * A worker's streams that have something for a receive. It stays empty until a program has asked for one, since it keeps an
 * ended endpoint's bytes from being collected.
 */
public final class ReadyStreams {
    private final IntrusiveQueue<StreamReader> ready = new IntrusiveQueue<>();
    private boolean enabled;

    /** Returns whether it was not enabled before. */
    public boolean enable() {
        boolean first = !enabled;
        enabled = true;
        return first;
    }

    void add(StreamReader reader) {
        if (enabled && !reader.isLinked()) {
            ready.add(reader);
        }
    }

    /** Returns the session whose turn it is. While it has unread bytes, it gets further turns. */
    public @Nullable Session next() {
        StreamReader reader = ready.poll();
        if (reader == null) {
            return null;
        }
        if (reader.available() > 0) {
            ready.add(reader);
        }
        return reader.session;
    }
}
