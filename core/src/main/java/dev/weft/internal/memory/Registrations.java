package dev.weft.internal.memory;

import dev.weft.internal.util.RangeIndex;
import org.jspecify.annotations.Nullable;

/** Registrations by their real addresses, for any thread. */
public final class Registrations {
    private final RangeIndex<Registration> index = new RangeIndex<>();

    /** Returns a registration that holds this range of real addresses, or null. */
    public @Nullable Registration find(long address, long length) {
        Registration found = index.find(address, length);
        // Once its arena has closed, the same addresses may belong to other pages than the pinned ones.
        return found != null && found.memory.scope().isAlive() ? found : null;
    }

    public void add(Registration registration) {
        index.add(registration.range);
    }

    public void remove(Registration registration) {
        index.remove(registration.range);
    }
}
