package dev.weft.internal.transport.shared;

import dev.weft.internal.os.Mappings;
import dev.weft.internal.os.Memory;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Another process's {@link OwnedMemory}, mapped for one worker to read. Unlike {@link AttachedMemory} it is never shown
 * to a user, and so can be unmapped without waiting for the collector.
 */
public final class PeerMapping {
    /** A JVM does not survive running out of mappings, of which Linux allows 65,530 by default. */
    private static final Semaphore ALLOWANCE = new Semaphore(4096);

    private final long header;
    private final long start;
    private final long length;

    private PeerMapping(long header, long start, long length) {
        this.start = start;
        this.header = header;
        this.length = length;
    }

    /** As {@link AttachedMemory#attach}, but also returns null if the process has too many of these. */
    static @Nullable PeerMapping open(int process, byte[] ticket, long start, long length) {
        if (!ALLOWANCE.tryAcquire()) {
            return null;
        }
        long header = Ticket.redeem(process, ticket, length, false);
        if (header == 0) {
            ALLOWANCE.release();
            return null;
        }
        return new PeerMapping(header, start, length);
    }

    /** Returns where the byte with this published address lies here. */
    public long locate(long address) {
        return header + Header.LENGTH + (address - start);
    }

    /** Tells whether the owner has closed. Bytes that were read are good if this is still false after an acquire fence. */
    public boolean isRevoked() {
        return Memory.getLongAcquire(header + Header.STATE) != Header.OPEN;
    }

    /** Unmaps it. This is the last call. */
    void close() {
        Mappings.unmap(header, Header.LENGTH + length);
        ALLOWANCE.release();
    }
}
