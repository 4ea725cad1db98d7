package dev.weft.internal.memory;

import dev.weft.Access;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A device's view of one context's memory, shared by its workers. Any thread may call it. */
public abstract class MemoryDomain {
    /** UCX numbers domains below this. TCP has 0, and transports without memory share 1. */
    public static final int INDEX_LIMIT = 32;

    /** The first index for a domain that registers memory. */
    public static final int FIRST_INDEX = 2;

    private final Registrations registrations = new Registrations();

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
            registrations.add(registration);
        }
        return registration;
    }

    /** Ends the device's access before it returns. */
    public final void withdraw(Registration registration) {
        registrations.remove(registration);
        registration.unpin();
    }

    /** Returns a registration that holds this range of real addresses, or null. */
    public final @Nullable Registration find(long address, long length) {
        return registrations.find(address, length);
    }
}
