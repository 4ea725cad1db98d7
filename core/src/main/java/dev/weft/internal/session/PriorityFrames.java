package dev.weft.internal.session;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.ByteQueue;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;
import org.jspecify.annotations.Nullable;

/**
 * A session's short protocol frames, such as acknowledgements, credit and wire-up messages. They need no credit and go ahead
 * of all operations. Sending one never fails: without room it waits here, and is charged to the peer's {@link Account}.
 */
public final class PriorityFrames {
    /** Before each waiting body: its frame id and its length. */
    private static final int PREFIX = 2 * Integer.BYTES;

    private final Session session;
    private final ByteQueue queue;

    /** The frame between {@link #begin} and {@link #commit()}, if it could not go straight into the lane. */
    private BufferPool.@Nullable Block draft;

    // The first waiting frame, once its prefix has been read.
    private int nextId;
    private int nextLength;
    private int count;

    /** How many frames have waited here and gone. */
    private long dequeued;

    PriorityFrames(Session session) {
        this.session = session;
        queue = new ByteQueue(session.worker.pool);
    }

    public boolean isEmpty() {
        return count == 0;
    }

    /** Returns a mark for {@link #hasSent} that covers every frame so far. */
    public long mark() {
        return dequeued + count;
    }

    public boolean hasSent(long mark) {
        return dequeued >= mark;
    }

    /** Returns where to write a body, which {@link #commit()} then sends. */
    public long begin(int frameId, int length) {
        long body = count == 0 ? session.sendQueue.reserve(frameId, length) : 0;
        if (body != 0) {
            return body;
        }
        draft = session.worker.pool.take(PREFIX + length);
        Memory.putInt(draft.address, frameId);
        Memory.putInt(draft.address + Integer.BYTES, length);
        return draft.address + PREFIX;
    }

    public void commit() {
        BufferPool.Block block = draft;
        if (block == null) {
            session.sendQueue.commitUncounted();
            return;
        }
        draft = null;
        if (!session.isEnded()) {
            int length = PREFIX + Memory.getInt(block.address + Integer.BYTES);
            queue.write(block.address, length);
            session.account.owe(length);
            session.sendQueue.onQueued();
            if (count++ == 0) {
                readPrefix(block);
            }
        }
        session.worker.pool.give(block);
    }

    /** As {@link #commit()}, for a frame that may be {@linkplain Lane#commitDeferred() deferred}. */
    public void commitDeferred() {
        if (draft == null) {
            session.sendQueue.commitUncountedDeferred();
        } else {
            commit();
        }
    }

    public void send(int frameId, byte[] body) {
        Memory.putBytes(begin(frameId, body.length), body);
        commit();
    }

    /** Sends waiting frames while there is room, and returns how many. */
    int send() {
        int sent = 0;
        for (long body; count > 0 && (body = session.sendQueue.reserve(nextId, nextLength)) != 0; sent++) {
            queue.read(body, nextLength);
            session.sendQueue.commitUncounted();
            session.account.owe(-(PREFIX + nextLength));
            dequeued++;
            if (--count > 0) {
                BufferPool.Block scratch = session.worker.pool.take(PREFIX);
                readPrefix(scratch);
                session.worker.pool.give(scratch);
            }
        }
        return sent;
    }

    /** Drops what waits. */
    public void clear() {
        if (count > 0) {
            session.account.owe(-(PREFIX + queue.size()));
            queue.clear();
            count = 0;
        }
    }

    private void readPrefix(BufferPool.Block scratch) {
        queue.read(scratch.address, PREFIX);
        nextId = Memory.getInt(scratch.address);
        nextLength = Memory.getInt(scratch.address + Integer.BYTES);
    }
}
