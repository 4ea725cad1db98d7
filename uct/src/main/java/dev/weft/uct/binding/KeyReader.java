package dev.weft.uct.binding;

import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;

/** Unpacks peers' keys for one interface. It takes only those that are a plain number, and so need no release. */
public final class KeyReader {
    private final Domain domain;
    private final MemorySegment unpack;
    private final long bundle;

    KeyReader(Domain domain, long bundle) {
        this.domain = domain;
        this.bundle = bundle;
        unpack = domain.library.function("uct_rkey_unpack");
    }

    /** Reads {@link Domain#keyLength()} bytes, and tells whether they give a {@link #value}. */
    public boolean unpack(long packed) {
        if ((byte) Downcalls.call(unpack, domain.component, packed, bundle) != Layout.OK) {
            return false;
        } else if (Memory.getLong(bundle + Layout.KEY_HANDLE) != 0) {
            domain.library.call("uct_rkey_release", domain.component, bundle);
            return false;
        }
        return true;
    }

    /** Returns the key that was unpacked last. */
    public long value() {
        return Memory.getLong(bundle + Layout.KEY_VALUE);
    }
}
