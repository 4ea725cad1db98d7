package dev.weft;

import org.jspecify.annotations.Nullable;

/** What peers may do to a {@link Region}. Immutable. */
public final class Access {
    /** Allows gets. */
    public static final Access READ = new Access(1);

    /** Allows puts. */
    public static final Access WRITE = new Access(2);

    /** Allows atomics, whether or not they fetch a value. */
    public static final Access ATOMIC = new Access(4);

    /** Allows gets and puts. */
    public static final Access READ_WRITE = READ.with(WRITE);

    /** Allows gets, puts and atomics. */
    public static final Access ALL = READ_WRITE.with(ATOMIC);

    private final int bits;

    private Access(int bits) {
        this.bits = bits;
    }

    /** Returns the union of these permissions and the other's. */
    public Access with(Access other) {
        return new Access(bits | other.bits);
    }

    /** Tells whether this includes all of the other's permissions. */
    public boolean allows(Access other) {
        return (bits & other.bits) == other.bits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Access that && bits == that.bits;
    }

    @Override
    public int hashCode() {
        return bits;
    }

    /** Returns a form such as {@code rw-}. */
    @Override
    public String toString() {
        return (allows(READ) ? "r" : "-") + (allows(WRITE) ? "w" : "-") + (allows(ATOMIC) ? "a" : "-");
    }
}
