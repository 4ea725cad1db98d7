package dev.weft.internal.request;

import dev.weft.internal.util.QueueNode;
import org.jspecify.annotations.Nullable;

/**
 * The working state of an operation that cannot finish within the call that starts it. Each kind of operation has a
 * subclass. A request keeps one object of each kind that it has run and uses it again, so steady traffic allocates
 * nothing. The object is its own node in whichever queue the operation waits in.
 */
public abstract class OperationState extends QueueNode {
    protected final DefaultRequest request;

    /** The same request's state for another kind of operation. */
    @Nullable
    OperationState nextKind;

    protected OperationState(DefaultRequest request) {
        this.request = request;
    }

    /** Ends the operation with {@code CANCELLED} if it is not too late for that. */
    protected abstract void cancel();

    /** Returns what to add to the operation's kind in a message, such as its tag. */
    protected String describe() {
        return "";
    }
}
