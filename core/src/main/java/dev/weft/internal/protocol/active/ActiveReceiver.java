package dev.weft.internal.protocol.active;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.SessionMap;
import dev.weft.internal.session.WorkerState;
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
 * Takes the frames of active messages, and keeps each session's in send order: whatever arrives while an earlier message is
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

    private final WorkerState worker;
    private final Handlers handlers;
    private final LongMap<Stored> assemblies;

    /** The messages that wait, for each session that has had any. */
    private final SessionMap<IntrusiveQueue<Stored>> backlogs = new SessionMap<>();

    private final ObjectPool<Stored> spares = new ObjectPool<>(Stored::new);

    public ActiveReceiver(WorkerState worker, Handlers handlers) {
        this.worker = worker;
        this.handlers = handlers;
        assemblies = new LongMap<>(worker.random.nextLong());
    }

    public int onWhole(LaneReceiver receiver, boolean reply, long body, int length) {
        int footerLength = reply ? ActiveFrame.REPLY_FOOTER : 0;
        long word = ActiveFrame.withReply(ActiveFrame.readWord(body, length, footerLength), reply);
        long footer = body + length - footerLength;
        Session session = reply ? receiver.sessionNamed(ActiveFrame.replyEndpointId(footer)) : receiver.session();
        long header = footer - ActiveFrame.headerLength(word);
        long data = body + ActiveFrame.HEADER;
        session.traffic.countReceived(header - data);
        if (hasBacklog(session)) {
            if (session.isWeft()) {
                throw new MalformedException("a message without credit came between the fragments of another");
            }
            append(store(receiver, word, header, header - data, false), data, header - data);
        } else {
            handlers.deliver(session, word, header, data, header - data);
        }
        return LaneEvents.CONSUMED;
    }

    public void onFirst(LaneReceiver receiver, long body, int length) {
        long word = ActiveFrame.readWord(body, length, ActiveFrame.FIRST_FOOTER);
        long footer = body + length - ActiveFrame.FIRST_FOOTER;
        Session session = receiver.sessionNamed(ActiveFrame.endpointId(footer));
        long header = footer - ActiveFrame.headerLength(word);
        long data = body + ActiveFrame.HEADER;
        long total = ActiveFrame.totalLength(footer);
        long key = ActiveFrame.messageId(footer) ^ receiver.salt;
        if (header - data > total || assemblies.get(key) != null) {
            throw new MalformedException("a first fragment is longer than its message, or repeats a message id");
        }
        session.grants.charge(CreditFrame.cost(total + ActiveFrame.headerLength(word)));
        session.traffic.countReceived(header - data);
        Stored stored = store(receiver, word, header, total, false);
        append(stored, data, header - data);
        if (stored.isReady()) {
            deliverReady(session);
        } else {
            stored.assemblyKey = key;
            assemblies.put(key, stored);
            worker.rails.onFirstFragment(receiver, ActiveFrame.messageId(footer), stored.received);
        }
    }

    public int onMiddle(LaneReceiver receiver, long body, int length) {
        long offset = ActiveFrame.readOffset(body, length);
        long footer = body + length - ActiveFrame.MIDDLE_FOOTER;
        long data = body + ActiveFrame.HEADER;
        long id = ActiveFrame.messageId(footer);
        // A rail joins by the message and not by the endpoint's id, so that it cannot get ahead of the wire-up.
        Stored stored = worker.rails.find(receiver, assemblies, id);
        if (stored == null) {
            return awaitFirst(receiver, footer, offset);
        }
        Session session = receiver.sessionNamed(ActiveFrame.endpointId(footer));
        if (offset < stored.received || footer - data > stored.length - offset) {
            throw new MalformedException("a fragment repeats a part of its active message, or lies beyond its end");
        }
        if (offset > stored.received) {
            return worker.rails.awaitTurn(receiver, id, offset, true);
        }
        session.traffic.countBytesReceived(footer - data);
        append(stored, data, footer - data);
        worker.rails.onFragment(id, stored.received);
        if (stored.isReady()) {
            assemblies.remove(stored.assemblyKey);
            deliverReady(session);
        }
        return LaneEvents.CONSUMED;
    }

    private int awaitFirst(LaneReceiver receiver, long footer, long offset) {
        if (receiver.lane.isMultiplexed()) {
            // Such a lane cannot wait, and its fault is that of the endpoint which the frame names.
            receiver.sessionNamed(ActiveFrame.endpointId(footer));
        }
        return worker.rails.awaitTurn(receiver, ActiveFrame.messageId(footer), offset, false);
    }

    public int onAnnounce(LaneReceiver receiver, long body, int length) {
        long word = AnnounceFrame.tag(body);
        AnnounceFrame.check(length, ActiveFrame.headerLength(word));
        Session session = receiver.session();
        if (!session.account.admitRequest(receiver)) {
            return LaneEvents.REFUSED;
        }
        long header = body + length - ActiveFrame.headerLength(word);
        long total = AnnounceFrame.length(body);
        session.grants.charge(CreditFrame.cost(ActiveFrame.headerLength(word)));
        session.traffic.countReceived(0);
        if (hasBacklog(session)) {
            store(receiver, word, header, total, true).senderId = AnnounceFrame.requestId(body);
        } else {
            handlers.announce(session, word, header, AnnounceFrame.requestId(body), total);
        }
        return LaneEvents.CONSUMED;
    }

    public void onEnded(Session session) {
        IntrusiveQueue<Stored> backlog = backlogs.remove(session);
        if (backlog == null) {
            return;
        }
        for (Stored stored = backlog.poll(); stored != null; stored = backlog.poll()) {
            if (!stored.isReady()) {
                assemblies.remove(stored.assemblyKey);
            }
            discard(session, stored);
        }
    }

    private Stored store(LaneReceiver receiver, long word, long header, long length, boolean announced) {
        Session session = receiver.session();
        long headerLength = ActiveFrame.headerLength(word);
        long carried = (announced ? 0 : length) + headerLength;
        long cost = CreditFrame.cost(carried);
        // Pausing the lane would not help: only the frames that follow can free what is stored.
        session.account.admitOrFail(cost);
        BufferPool.Block block = worker.pool.take(carried);
        Stored stored = spares.take();
        stored.block = block;
        stored.word = word;
        stored.length = length;
        stored.received = 0;
        stored.cost = cost;
        stored.announced = announced;
        Memory.copy(header, stored.header(), headerLength);
        session.account.hold(cost);
        backlog(session).add(stored);
        return stored;
    }

    private static void append(Stored stored, long source, long count) {
        Memory.copy(source, stored.data() + stored.received, count);
        stored.received += count;
    }

    private void deliverReady(Session session) {
        IntrusiveQueue<Stored> backlog = backlog(session);
        for (Stored stored = backlog.first(); stored != null && stored.isReady(); stored = backlog.first()) {
            stored.unlink();
            if (stored.announced) {
                handlers.announce(session, stored.word, stored.header(), stored.senderId, stored.length);
            } else {
                handlers.deliver(session, stored.word, stored.header(), stored.data(), stored.length);
            }
            discard(session, stored);
        }
    }

    private void discard(Session session, Stored stored) {
        session.account.release(stored.cost);
        worker.pool.give(Objects.requireNonNull(stored.block));
        stored.block = null;
        spares.give(stored);
    }

    /** A message waits only behind one that is still in fragments, so there is usually no backlog to look up. */
    private boolean hasBacklog(Session session) {
        IntrusiveQueue<Stored> backlog = assemblies.isEmpty() ? null : backlogs.get(session);
        return backlog != null && !backlog.isEmpty();
    }

    private IntrusiveQueue<Stored> backlog(Session session) {
        IntrusiveQueue<Stored> known = backlogs.get(session);
        return known != null ? known : backlogs.put(session, new IntrusiveQueue<>());
    }
}
