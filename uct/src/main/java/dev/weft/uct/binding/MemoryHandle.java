package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;

/** Memory that a domain has registered, for every kind of access. Any thread may close it, which takes its lock. */
public final class MemoryHandle implements AutoCloseable {
    private final Domain domain;
    private final long domainAddress;
    private final byte[] key;
    private long registration;
    private boolean closed;

    /**
     * Registers a range.
     *
     * @throws WeftException if libuct refuses
     */
    public MemoryHandle(Domain domain, long address, long length) {
        this.domain = domain;
        Library library = domain.library;
        domainAddress = domain.acquire();
        try (Scratch packed = Arguments.struct()) {
            registration = library.create("uct_md_mem_reg", domainAddress, address, length, Layout.REGISTER_FOR_ALL);
            library.require("uct_md_mkey_pack", domainAddress, registration, packed.address());
            key = Memory.getBytes(packed.address(), domain.keyLength());
        } catch (WeftException refused) {
            close();
            throw refused;
        }
    }

    /** Returns what a peer gives to {@link KeyReader#unpack}. */
    public byte[] key() {
        return key.clone();
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            if (registration != 0) {
                domain.library.call("uct_md_mem_dereg", domainAddress, registration);
            }
            domain.release();
        }
    }

    /** Returns libuct's handle, which is valid while the caller holds the lock; or 0 if it has been closed. */
    long registration() {
        return closed ? 0 : registration;
    }
}
