package dev.weft.internal.session;

import dev.weft.internal.util.IdTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One protocol's state for each session that has any. It keeps that state typed and out of {@link Session}, which knows
 * no protocol. A lookup is an array access.
 */
public final class SessionMap<V> {
    private long[] ids = new long[0];
    private final List<@Nullable V> values = new ArrayList<>();

    public @Nullable V get(Session session) {
        int slot = IdTable.slotOf(session.id);
        return slot < ids.length && ids[slot] == session.id ? values.get(slot) : null;
    }

    /** Keeps a value and returns it. A session that has ended keeps nothing, since nothing would remove it. */
    public V put(Session session, V value) {
        if (!session.isEnded()) {
            int slot = IdTable.slotOf(session.id);
            if (slot >= ids.length) {
                ids = Arrays.copyOf(ids, 2 * slot + 1);
                values.addAll(Collections.nCopies(ids.length - values.size(), null));
            }
            ids[slot] = session.id;
            values.set(slot, value);
        }
        return value;
    }

    public @Nullable V remove(Session session) {
        return get(session) == null ? null : values.set(IdTable.slotOf(session.id), null);
    }
}
