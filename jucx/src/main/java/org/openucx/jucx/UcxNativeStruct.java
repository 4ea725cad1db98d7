package org.openucx.jucx;

import org.jspecify.annotations.Nullable;

/** An object with an id. In Weft the id is a number that is never used twice, not a pointer. */
public abstract class UcxNativeStruct {
    private @Nullable Long id;

    /** The first id. It stays after closing, so that a closed object can still be found in a map. */
    private long identity;

    /** Starts without an id. */
    public UcxNativeStruct() {}

    /** Returns the id, or null once the object is closed. */
    public @Nullable Long getNativeId() {
        return id;
    }

    /** Sets or removes the id. The first one decides equality. */
    protected void setNativeId(@Nullable Long nativeId) {
        if (nativeId != null) {
            if (nativeId < 0) {
                throw new UcxException("an id cannot be negative, as " + nativeId + " is");
            }
            identity = identity == 0 ? nativeId : identity;
        }
        id = nativeId;
    }

    @Override
    @SuppressWarnings("EqualsGetClass") // callers' own subclasses choose their ids themselves
    public boolean equals(@Nullable Object other) {
        return other == this
                || (other instanceof UcxNativeStruct that
                        && that.getClass() == getClass()
                        && identity != 0
                        && identity == that.identity);
    }

    @Override
    public int hashCode() {
        return identity == 0 ? System.identityHashCode(this) : Long.hashCode(identity);
    }
}
