package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.link.LongMap;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Spares;
import dev.weft.internal.os.Memory;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.RemoteKey;
import org.jspecify.annotations.Nullable;

/** Where the device can read the messages that one peer has announced, until each is fetched or declined. */
final class Sources {
    private static final class Source {
        long address;
        long key;
    }

    private final RemoteMemory memory;
    private final LongMap<Source> bySenderId;
    private final Spares<Source> spares = new Spares<>(Source::new);

    Sources(RemoteMemory memory, long seed) {
        this.memory = memory;
        bySenderId = new LongMap<>(seed);
    }

    /** Keeps an announcement's address and key, if the key is one for this lane's device. */
    void note(long body, int length) {
        long senderId = AnnounceFrame.requestId(body);
        // A frame that was refused comes again.
        forget(senderId);
        long part = RemoteKey.findPart(body + AnnounceFrame.HEADER, length - AnnounceFrame.HEADER, memory.peerDomain());
        long key = part == 0 ? RemoteMemory.NO_KEY : memory.unpack(part + 1, Memory.getByte(part));
        if (key != RemoteMemory.NO_KEY) {
            Source source = spares.take();
            source.address = AnnounceFrame.address(body);
            source.key = key;
            bySenderId.put(senderId, source);
        }
    }

    /** Gives a receive its {@code remoteAddress}, and the key as its {@code mask}. Returns false if there are none. */
    boolean aim(Operation receive, long senderId) {
        Source source = remove(senderId);
        if (source != null) {
            receive.remoteAddress = source.address;
            receive.mask = source.key;
        }
        return source != null;
    }

    void forget(long senderId) {
        Source source = remove(senderId);
        if (source != null) {
            memory.release(source.key);
        }
    }

    /** The result holds good until the next {@link #note}. */
    private @Nullable Source remove(long senderId) {
        Source source = bySenderId.get(senderId);
        if (source != null) {
            bySenderId.remove(senderId);
            spares.give(source);
        }
        return source;
    }
}
