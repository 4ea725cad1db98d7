package dev.weft.internal.session;

import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.ByteQueue;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.Lane;
import org.jspecify.annotations.Nullable;

/**
 * A link's short frames that belong to no operation. Sending one never fails: without room it waits here, ahead of all
 * else, and counts as something that the peer makes us hold.
 */
public final class Replies {
    /** Before each waiting body: its frame id and its length. */
    private static final int PREFIX = 2 * Integer.BYTES;

    private final Link link;
    private final ByteQueue queue;

    /** The frame between {@link #begin} and {@link #commit()}, if it could not go straight into the lane. */
    private BufferPool.@Nullable Block draft;

    // The first waiting frame, once its prefix has been read.
    private int nextId;
    private int nextLength;
    private int count;

    /** How many frames have waited here and gone. */
    private long dequeued;

    Replies(Link link) {
        this.link = link;
        queue = new ByteQueue(link.hub.pool);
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
        long body = count == 0 ? link.outlet.reserve(frameId, length) : 0;
        if (body != 0) {
            return body;
        }
        draft = link.hub.pool.take(PREFIX + length);
        Memory.putInt(draft.address, frameId);
        Memory.putInt(draft.address + Integer.BYTES, length);
        return draft.address + PREFIX;
    }

    public void commit() {
        BufferPool.Block block = draft;
        if (block == null) {
            link.outlet.commitReply();
            return;
        }
        draft = null;
        if (!link.isEnded()) {
            int length = PREFIX + Memory.getInt(block.address + Integer.BYTES);
            queue.write(block.address, length);
            link.account.owe(length);
            link.outlet.obstruct();
            if (count++ == 0) {
                readPrefix(block);
            }
        }
        link.hub.pool.give(block);
    }

    /** As {@link #commit()}, for a frame that may {@linkplain Lane#commitDeferred() wait for company}. */
    public void commitDeferred() {
        if (draft == null) {
            link.outlet.commitDeferredReply();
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
        for (long body; count > 0 && (body = link.outlet.reserve(nextId, nextLength)) != 0; sent++) {
            queue.read(body, nextLength);
            link.outlet.commitReply();
            link.account.owe(-(PREFIX + nextLength));
            dequeued++;
            if (--count > 0) {
                BufferPool.Block scratch = link.hub.pool.take(PREFIX);
                readPrefix(scratch);
                link.hub.pool.give(scratch);
            }
        }
        return sent;
    }

    /** Drops what waits. */
    public void clear() {
        if (count > 0) {
            link.account.owe(-(PREFIX + queue.size()));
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
