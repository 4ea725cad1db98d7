package dev.weft.internal.transport;

/** The capability of a {@link Lane} to show its next frame outside a progress call. It is a class because the JIT calls an abstract class's only subclass without a type check. */
public abstract class FramePeeker {
    /** Returns the length of the next frame's body, if it has this id and could be delivered now; or else -1. */
    public abstract int peek(int frameId);

    /** Returns the body that {@link #peek} has just found. It is readable until the next call. */
    public abstract long peekedBody();

    /** Consumes the frame of this length that {@link #peek} has just found, in place of its delivery. */
    public abstract void skip(int length);
}
