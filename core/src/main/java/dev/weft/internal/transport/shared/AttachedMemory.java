package dev.weft.internal.transport.shared;

import dev.weft.internal.os.Mappings;
import dev.weft.internal.os.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** Another process's {@link OwnedMemory}, mapped here. Any thread may call it, and a late access is harmless. */
public final class AttachedMemory {
    private final MemorySegment mapping;
    private final MemorySegment memory;
    private final long state;

    private AttachedMemory(MemorySegment mapping, boolean writable) {
        MemorySegment bytes = mapping.asSlice(Header.LENGTH);
        this.mapping = mapping;
        this.memory = writable ? bytes : bytes.asReadOnly();
        this.state = mapping.address() + Header.STATE;
    }

    /**
     * Maps the memory without its owner's help.
     *
     * @param process the owner, as this process sees it
     * @param length of the whole memory
     * @return null if it is closed, is not what the ticket says, or may not be opened in this way
     */
    public static @Nullable AttachedMemory attach(int process, byte[] ticket, long length, boolean writable) {
        long header = Ticket.redeem(process, ticket, length, writable);
        return header == 0
                ? null
                : new AttachedMemory(Mappings.unmapWhenUnreachable(header, Header.LENGTH + length), writable);
    }

    /** Returns the memory, which is read-only unless it was attached as writable. */
    public MemorySegment memory() {
        return memory;
    }

    /**
     * Tells whether either side has closed. Bytes that were read are good if this is still false after an acquire
     * fence.
     */
    public boolean isRevoked() {
        try {
            return Memory.getLongAcquire(state) != Header.OPEN;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Lets go of the owner's pages. Closing twice is harmless. */
    public void close() {
        Mappings.detach(mapping);
    }
}
