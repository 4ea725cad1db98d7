package dev.weft.internal.protocol.tag;

import dev.weft.internal.link.BufferPool;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Node;
import dev.weft.internal.link.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tagged message that cannot be finished with its first frame: it is unexpected, in fragments, or both. */
final class Arrival extends Node {
    /** Its place among all unexpected messages. The arrival itself is the node among those with its tag. */
    static final class Turn extends Node {
        final Arrival arrival;

        Turn(Arrival arrival) {
            this.arrival = arrival;
        }
    }

    @SuppressWarnings("this-escape")
    final Turn turn = new Turn(this);

    @Nullable
    Link link;

    long tag;
    long length;

    /** How much of an eager message has come. */
    long received;

    /** Its key among the messages in fragments. */
    long assemblyKey;

    boolean announced;
    boolean sync;

    /** The sender's request, if it is announced or synchronous. */
    long senderId;

    /** What its sender's account holds for it. */
    long cost;

    BufferPool.@Nullable Block data;

    /** The receive that it has matched, while fragments are still to come. */
    @Nullable
    Operation receive;

    Link link() {
        return Objects.requireNonNull(link);
    }

    /** Tells whether it is of no use without more from its sender. */
    boolean isIncomplete() {
        return announced || received < length;
    }
}
