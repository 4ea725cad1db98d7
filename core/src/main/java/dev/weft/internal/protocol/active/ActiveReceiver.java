package dev.weft.internal.protocol.active;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.util.IntrusiveQueue;
import dev.weft.internal.util.LongMap;
import dev.weft.internal.util.ObjectPool;
import dev.weft.internal.util.QueueNode;
import dev.weft.internal.wire.ActiveFrame;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes the frames of active messages, and keeps each link's in send order: whatever arrives while an earlier message is
 * still in fragments waits behind it. Each method that returns a number answers as {@link LaneEvents#onFrame}.
 */
public final class ActiveReceiver {
    /** A message that waits. Its block holds the data and then the header. */
    private static final class Stored extends QueueNode {
        long word;
        long length;
        long received;
        long cost;
        long assemblyKey;
        boolean announced;
        long senderId;
        BufferPool.@Nullable Block block;

        long data() {
            return Objects.requireNonNull(block).address;
        }

        long header() {
            return data() + (announced ? 0 : length);
        }

        boolean isReady() {
            return announced || received == length;
        }
    }

    private final Hub hub;
    private final Handlers handlers;
    private final LongMap<Stored> assemblies;
    private final ObjectPool<Stored> spares = new ObjectPool<>(Stored::new);

    public ActiveReceiver(Hub hub, Handlers handlers) {
        this.hub = hub;
        this.handlers = handlers;
        assemblies = new LongMap<>(hub.random.nextLong());
    }

    public int onWhole(Inlet inlet, boolean reply, long body, int length) {
        int footerLength = reply ? ActiveFrame.REPLY_FOOTER : 0;
        long word = ActiveFrame.withReply(ActiveFrame.readWord(body, length, footerLength), reply);
        long footer = body + length - footerLength;
        Link link = reply ? inlet.named(ActiveFrame.replyEndpointId(footer)) : inlet.link();
        long header = footer - ActiveFrame.headerLength(word);
        long data = body + ActiveFrame.HEADER;
        link.traffic.countReceived(header - data);
        if (hasBacklog(link)) {
            if (link.isWeft()) {
                throw new MalformedException("a message without credit came between the fragments of another");
            }
            append(store(inlet, word, header, header - data, false), data, header - data);
        } else {
            handlers.deliver(link, word, header, data, header - data);
        }
        return LaneEvents.CONSUMED;
    }

    public void onFirst(Inlet inlet, long body, int length) {
        long word = ActiveFrame.readWord(body, length, ActiveFrame.FIRST_FOOTER);
        long footer = body + length - ActiveFrame.FIRST_FOOTER;
        Link link = inlet.named(ActiveFrame.endpointId(footer));
        long header = footer - ActiveFrame.headerLength(word);
        long data = body + ActiveFrame.HEADER;
        long total = ActiveFrame.totalLength(footer);
        long key = ActiveFrame.messageId(footer) ^ inlet.salt;
        if (header - data > total || assemblies.get(key) != null) {
            throw new MalformedException("a first fragment is longer than its message, or repeats a message id");
        }
        link.grants.arrive(CreditFrame.cost(total + ActiveFrame.headerLength(word)));
        link.traffic.countReceived(header - data);
        Stored stored = store(inlet, word, header, total, false);
        append(stored, data, header - data);
        if (stored.isReady()) {
            deliverReady(link);
        } else {
            stored.assemblyKey = key;
            assemblies.put(key, stored);
        }
    }

    public void onMiddle(Inlet inlet, long body, int length) {
        long offset = ActiveFrame.readOffset(body, length);
        long footer = body + length - ActiveFrame.MIDDLE_FOOTER;
        Link link = inlet.named(ActiveFrame.endpointId(footer));
        long data = body + ActiveFrame.HEADER;
        Stored stored = assemblies.get(ActiveFrame.messageId(footer) ^ inlet.salt);
        if (stored == null || offset != stored.received || footer - data > stored.length - offset) {
            throw new MalformedException("a fragment does not continue any active message on its lane"
                    + " (a native peer must keep UCX_MAX_EAGER_RAILS at 1)");
        }
        link.traffic.bytesReceived += footer - data;
        append(stored, data, footer - data);
        if (stored.isReady()) {
            assemblies.remove(stored.assemblyKey);
            deliverReady(link);
        }
    }

    public int onAnnounce(Inlet inlet, long body, int length) {
        long word = AnnounceFrame.tag(body);
        AnnounceFrame.check(length, ActiveFrame.headerLength(word));
        Link link = inlet.link();
        if (!link.account.admitQuestion(inlet)) {
            return LaneEvents.REFUSED;
        }
        long header = body + length - ActiveFrame.headerLength(word);
        long total = AnnounceFrame.length(body);
        link.grants.arrive(CreditFrame.cost(ActiveFrame.headerLength(word)));
        link.traffic.messagesReceived++;
        if (hasBacklog(link)) {
            store(inlet, word, header, total, true).senderId = AnnounceFrame.requestId(body);
        } else {
            handlers.announce(link, word, header, AnnounceFrame.requestId(body), total);
        }
        return LaneEvents.CONSUMED;
    }

    public void onEnded(Link link) {
        if (link.activeBacklog == null) {
            return;
        }
        IntrusiveQueue<Stored> backlog = backlog(link);
        for (Stored stored = backlog.poll(); stored != null; stored = backlog.poll()) {
            if (!stored.isReady()) {
                assemblies.remove(stored.assemblyKey);
            }
            discard(link, stored);
        }
    }

    private Stored store(Inlet inlet, long word, long header, long length, boolean announced) {
        Link link = inlet.link();
        long headerLength = ActiveFrame.headerLength(word);
        long carried = (announced ? 0 : length) + headerLength;
        long cost = CreditFrame.cost(carried);
        // Pausing the lane would not help: only the frames that follow can free what is stored.
        link.account.admitOrFail(cost);
        BufferPool.Block block = hub.pool.take(carried);
        Stored stored = spares.take();
        stored.block = block;
        stored.word = word;
        stored.length = length;
        stored.received = 0;
        stored.cost = cost;
        stored.announced = announced;
        Memory.copy(header, stored.header(), headerLength);
        link.account.hold(cost);
        backlog(link).add(stored);
        return stored;
    }

    private static void append(Stored stored, long source, long count) {
        Memory.copy(source, stored.data() + stored.received, count);
        stored.received += count;
    }

    private void deliverReady(Link link) {
        IntrusiveQueue<Stored> backlog = backlog(link);
        for (Stored stored = backlog.first(); stored != null && stored.isReady(); stored = backlog.first()) {
            stored.unlink();
            if (stored.announced) {
                handlers.announce(link, stored.word, stored.header(), stored.senderId, stored.length);
            } else {
                handlers.deliver(link, stored.word, stored.header(), stored.data(), stored.length);
            }
            discard(link, stored);
        }
    }

    private void discard(Link link, Stored stored) {
        link.account.release(stored.cost);
        hub.pool.give(Objects.requireNonNull(stored.block));
        stored.block = null;
        spares.give(stored);
    }

    private static boolean hasBacklog(Link link) {
        return link.activeBacklog != null && !link.activeBacklog.isEmpty();
    }

    @SuppressWarnings("unchecked")
    private static IntrusiveQueue<Stored> backlog(Link link) {
        if (link.activeBacklog == null) {
            link.activeBacklog = new IntrusiveQueue<Stored>();
        }
        return (IntrusiveQueue<Stored>) link.activeBacklog;
    }
}
