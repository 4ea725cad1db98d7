package dev.weft.internal.transport;

import dev.weft.Access;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A device's view of one context's memory, shared by its workers. Any thread may call it. */
public abstract class MemoryDomain {
    /** UCX numbers domains below this. TCP has 0, and transports without memory share 1. */
    public static final int INDEX_LIMIT = 32;

    /** The first index for a domain that registers memory. */
    public static final int FIRST_INDEX = 2;

    /** Sorted by real address and replaced on each change, so that a lookup takes no lock and allocates nothing. */
    private volatile Registration[] registrations = new Registration[0];

    /** Returns the number that its keys and its transports' entries carry. It is unique in the context. */
    public abstract int index();

    /**
     * Opens native memory to the device, under the address by which peers name it.
     *
     * @return null if the device cannot have it, and then workers serve it
     */
    protected abstract @Nullable Registration pin(MemorySegment memory, long publishedAddress, Access access);

    /** Pins memory whose life Weft controls, or that was registered as unsafe. It stays so until {@link #withdraw}. */
    public final @Nullable Registration register(MemorySegment memory, long publishedAddress, Access access) {
        Registration registration = memory.byteSize() == 0 ? null : pin(memory, publishedAddress, access);
        if (registration != null) {
            add(registration);
        }
        return registration;
    }

    /** Ends the device's access before it returns. */
    public final void withdraw(Registration registration) {
        remove(registration);
        registration.unpin();
    }

    /** Returns a registration that holds this range of real addresses, or null. */
    public final @Nullable Registration find(long address, long length) {
        Registration[] sorted = registrations;
        int index = after(sorted, address);
        return index > 0 && sorted[index - 1].holds(address, length) ? sorted[index - 1] : null;
    }

    private synchronized void add(Registration registration) {
        Registration[] old = registrations;
        int index = after(old, registration.memory.address());
        Registration[] more = Arrays.copyOf(old, old.length + 1);
        System.arraycopy(old, index, more, index + 1, old.length - index);
        more[index] = registration;
        registrations = more;
    }

    private synchronized void remove(Registration registration) {
        registrations = Arrays.stream(registrations)
                .filter(other -> other != registration)
                .toArray(Registration[]::new);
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
