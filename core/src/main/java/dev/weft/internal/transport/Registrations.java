package dev.weft.internal.transport;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Registrations by their real addresses, for any thread. */
public final class Registrations {
    /** Sorted, and replaced on each change, so that a lookup takes no lock and allocates nothing. */
    private volatile Registration[] registrations = new Registration[0];

    /** Returns a registration that holds this range of real addresses, or null. */
    public @Nullable Registration find(long address, long length) {
        Registration[] sorted = registrations;
        int index = after(sorted, address);
        return index > 0 && sorted[index - 1].holds(address, length) ? sorted[index - 1] : null;
    }

    public synchronized void add(Registration registration) {
        Registration[] old = registrations;
        int index = after(old, registration.memory.address());
        Registration[] more = Arrays.copyOf(old, old.length + 1);
        System.arraycopy(old, index, more, index + 1, old.length - index);
        more[index] = registration;
        registrations = more;
    }

    public synchronized void remove(Registration registration) {
        Registration[] old = registrations;
        for (int index = after(old, registration.memory.address()) - 1; index >= 0; index--) {
            if (old[index] == registration) {
                Registration[] fewer = Arrays.copyOf(old, old.length - 1);
                System.arraycopy(old, index + 1, fewer, index, fewer.length - index);
                registrations = fewer;
                return;
            }
        }
    }

    /** Returns the index of the first registration that starts above an address. */
    private static int after(Registration[] sorted, long address) {
        int low = 0;
        for (int high = sorted.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted[middle].memory.address() <= address) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
