package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.link.LongMap;
import dev.weft.internal.link.Spares;
import org.jspecify.annotations.Nullable;

/** Where the messages that one peer has announced can be read, until each is fetched or declined. */
final class Sources {
    static final class Source {
        long address;
        long key;
    }

    private final LongMap<Source> bySenderId;
    private final Spares<Source> spares = new Spares<>(Source::new);

    Sources(long seed) {
        bySenderId = new LongMap<>(seed);
    }

    void put(long senderId, long address, long key) {
        Source source = spares.take();
        source.address = address;
        source.key = key;
        bySenderId.put(senderId, source);
    }

    /** The result holds good until the next {@link #put}. */
    @Nullable
    Source remove(long senderId) {
        Source source = bySenderId.get(senderId);
        if (source != null) {
            bySenderId.remove(senderId);
            spares.give(source);
        }
        return source;
    }
}
