package dev.weft.internal.protocol.tag;

import dev.weft.Worker;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The posted receives that take only one peer's messages. */
final class PeerReceives {
    final ReceiveTable exact;
    final MaskedReceives masked;

    PeerReceives(long seed) {
        exact = new ReceiveTable(Worker.MASK_EXACT, seed);
        masked = new MaskedReceives(seed);
    }

    /** Returns the earliest receive that matches a message's tag, among these and one other. */
    @Nullable
    TagReceive first(long tag, @Nullable TagReceive other) {
        return masked.first(tag, MaskedReceives.earlier(other, exact.first(tag)));
    }

    void collect(List<TagReceive> receives) {
        exact.collect(receives);
        masked.collect(receives);
    }
}
