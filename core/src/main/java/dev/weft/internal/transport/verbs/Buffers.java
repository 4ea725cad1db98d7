package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Mappings;
import dev.weft.internal.os.VerbsLayout;

/** A pinned array of buffers that each hold one message. No peer can name it. */
final class Buffers {
    /** Native UCX's default segment, which it assumes every peer to have. */
    static final int LENGTH = 8256;

    private final SharedAdapter adapter;
    private final long base;
    private final long length;
    private final Hardware.Pinned pinned;

    Buffers(SharedAdapter adapter, int count) {
        this.adapter = adapter;
        length = (long) count * LENGTH;
        base = Mappings.mapPrivate(length);
        if (base < 0) {
            throw new WeftException(Errno.status("cannot allocate " + length + " bytes of buffers", base));
        }
        try {
            pinned = adapter.pin(base, length, base, VerbsLayout.ACCESS_LOCAL_WRITE);
        } catch (WeftException refused) {
            Mappings.unmap(base, length);
            throw refused;
        }
    }

    long address(int index) {
        return base + (long) index * LENGTH;
    }

    int key() {
        return pinned.localKey();
    }

    void close() {
        adapter.unpin(pinned);
        Mappings.unmap(base, length);
    }
}
