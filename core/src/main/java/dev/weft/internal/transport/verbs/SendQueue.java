package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.VerbsLayout;
import dev.weft.internal.transport.RemoteMemory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one queue pair. Only some are signalled, and one completion stands for all requests up to its own.
 *
 * <pre>
 * retired  &lt;=  completed  &lt;=  posted  &lt;=  queued
 * reported     by the device   to it       in the pool's batch
 * </pre>
 */
final class SendQueue {
    static final int DEPTH = 256;

    /** At least every so many requests is signalled. */
    static final int MODERATION = 64;

    /** A request's id is the end of its number. */
    private static final int ID_MASK = 0xFFFF;

    private static final int NO_BUFFER = -1;

    /** A queue pair that is halted flushes its requests at once, unless its device has failed. */
    private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final VerbsLane lane;
    private final SendPool pool;
    private final Hardware.QueuePair pair;
    private final int inlineLimit;

    // What each request holds, by its number modulo the depth.
    private final int[] buffers = new int[DEPTH];
    private final int[] lengths = new int[DEPTH];
    private final RemoteMemory.@Nullable Callback[] tokens = new RemoteMemory.Callback[DEPTH];

    private long queued;
    private long posted;
    private long completed;
    private long retired;

    /** The count of requests before the first that failed. */
    private long succeeded = Long.MAX_VALUE;

    // The counts of requests up to the last that is signalled, must be confirmed, and uses a region.
    private long signalled;
    private long toConfirm;
    private long lastDirect;

    private int buffersHeld;
    private boolean waiting;
    private boolean reporting = true;

    // The request that is reserved.
    private long draft;
    private int draftBuffer;
    private int draftFlags;
    private boolean draftIsDirect;

    SendQueue(VerbsLane lane, SendPool pool, Hardware.QueuePair pair) {
        this.lane = lane;
        this.pool = pool;
        this.pair = pair;
        inlineLimit = pair.inlineLimit();
    }

    /** With null, reports nothing more. */
    void stopReporting() {
        reporting = false;
    }

    /** Reserves a request whose bytes are in the transport's own memory, and returns where; or 0 without room. */
    long reserve(int operation, int length, RemoteMemory.@Nullable Callback token) {
        boolean outgoing = operation == VerbsLayout.OPERATION_SEND || operation == VerbsLayout.OPERATION_WRITE;
        boolean inline = outgoing && length <= inlineLimit;
        if (!begin(operation, length, !inline, token)) {
            return 0;
        }
        draftFlags |= inline && length > 0 ? VerbsLayout.FLAG_INLINE : 0;
        long bytes = inline ? draft + SendPool.INLINE : pool.buffers.address(draftBuffer);
        setPiece(bytes, pool.buffers.key());
        return bytes;
    }

    /** Reserves a request whose bytes are in a region. */
    boolean reserveDirect(int operation, int length, long address, int localKey, RemoteMemory.Callback token) {
        if (!begin(operation, length, false, token)) {
            return false;
        }
        draftIsDirect = true;
        setPiece(address, localKey);
        return true;
    }

    /** Returns the reserved request, for the fields that only some operations have. */
    long draft() {
        return draft;
    }

    private boolean begin(int operation, int length, boolean needsBuffer, RemoteMemory.@Nullable Callback token) {
        if (queued - retired == DEPTH) {
            return false;
        }
        // Unsignalled requests give their slots back only after one more request, so they alone do not count.
        boolean completionDue = signalled > completed;
        if (!pool.hasSlotFor(completionDue ? (int) (queued - retired) : 0)
                || (needsBuffer && !pool.hasBufferFor(buffersHeld))) {
            // Its own completion wakes a queue, so one whose peer has stalled costs the others nothing.
            if (!waiting && !completionDue) {
                waiting = true;
                pool.addWaiter(this);
            }
            return false;
        }
        int slot = slot(queued);
        draft = pool.draft(this);
        draftBuffer = needsBuffer ? pool.nextBuffer() : NO_BUFFER;
        draftIsDirect = false;
        // A native peer that sleeps is woken only by a solicited message.
        draftFlags = (operation == VerbsLayout.OPERATION_SEND ? VerbsLayout.FLAG_SOLICITED : 0)
                | (token != null ? VerbsLayout.FLAG_SIGNALLED : 0);
        lengths[slot] = length;
        tokens[slot] = token;
        Memory.putLong(draft + VerbsLayout.REQUEST_ID, queued & ID_MASK);
        Memory.putInt(draft + VerbsLayout.SEND_OPERATION, operation);
        Memory.putInt(draft + VerbsLayout.REQUEST_PIECE_COUNT, length == 0 ? 0 : 1);
        Memory.putInt(draft + SendPool.PIECE + VerbsLayout.PIECE_LENGTH, length);
        return true;
    }

    private void setPiece(long address, int localKey) {
        Memory.putLong(draft + SendPool.PIECE + VerbsLayout.PIECE_ADDRESS, address);
        Memory.putInt(draft + SendPool.PIECE + VerbsLayout.PIECE_KEY, localKey);
    }

    /** Queues the reserved request, and returns whether it has been posted. */
    boolean commit() {
        buffers[slot(queued++)] = draftBuffer;
        if (draftIsDirect) {
            lastDirect = queued;
        } else if (draftBuffer != NO_BUFFER) {
            // Its buffer is shared, and must come back even if this lane sends nothing more.
            buffersHeld++;
            toConfirm = queued;
        }
        boolean now = pool.add(draft, draftBuffer != NO_BUFFER);
        if ((draftFlags & VerbsLayout.FLAG_SIGNALLED) != 0
                || queued - signalled >= MODERATION
                || pool.isShortOfSlots()) {
            draftFlags |= VerbsLayout.FLAG_SIGNALLED;
            signalled = queued;
        }
        Memory.putInt(draft + VerbsLayout.SEND_FLAGS, draftFlags);
        if (now && queued - posted == 1) {
            post();
        } else if (now) {
            postHeld();
        }
        return posted == queued;
    }

    void commitSignalled() {
        draftFlags |= VerbsLayout.FLAG_SIGNALLED;
        commit();
    }

    /** Posts requests whose senders wait to hear of it. */
    void postHeld() {
        post();
        lane.schedule();
    }

    private void post() {
        if (signalled < toConfirm) {
            long flags = pool.last() + VerbsLayout.SEND_FLAGS;
            Memory.putInt(flags, Memory.getInt(flags) | VerbsLayout.FLAG_SIGNALLED);
            signalled = queued;
        }
        posted += pool.postTo(pair);
        if (posted < queued) {
            lane.end(Status.IO_ERROR.withDetail("the device refused a request"));
        }
    }

    /** Makes {@link #confirmed()} reach the present position. */
    void confirm() {
        toConfirm = queued;
        pursueConfirmation();
        flush();
    }

    /** Has the peer's device answer, even though nothing has been sent. */
    void probe() {
        toConfirm = queued + 1;
        pursueConfirmation();
    }

    /** Posts the signalled request that a confirmation lacks, if there is room: at need an empty write. */
    void pursueConfirmation() {
        if (signalled >= toConfirm || lane.isHalted()) {
            return;
        }
        if (posted == queued && reserve(VerbsLayout.OPERATION_WRITE, 0, null) != 0) {
            Memory.putLong(draft + VerbsLayout.SEND_REMOTE_ADDRESS, 0);
            Memory.putInt(draft + VerbsLayout.SEND_REMOTE_KEY, 0);
            commit();
        }
        flush();
    }

    /** Posts what this queue has in the batch. */
    void flush() {
        if (posted < queued && !lane.isHalted()) {
            postHeld();
        }
    }

    void onCompletion(long id, int status) {
        long number = completed + ((id - completed) & ID_MASK);
        if (number >= posted) {
            return;
        }
        completed = number + 1;
        if (status != 0) {
            succeeded = Math.min(succeeded, number);
            lane.onError(status);
        }
        lane.schedule();
    }

    void onReplenished() {
        waiting = false;
        lane.schedule();
    }

    /** Reports the accesses that have completed, and gives back what the requests held. */
    void retire() {
        while (retired < completed) {
            int slot = slot(retired);
            RemoteMemory.Callback token = tokens[slot];
            if (token != null && reporting && retired < succeeded) {
                long data = buffers[slot] == NO_BUFFER ? 0 : pool.buffers.address(buffers[slot]);
                token.onAccessed(data, lengths[slot]);
            }
            retireOne();
        }
    }

    private void retireOne() {
        int slot = slot(retired++);
        tokens[slot] = null;
        buffersHeld -= buffers[slot] == NO_BUFFER ? 0 : 1;
        pool.giveBack(buffers[slot]);
    }

    /** Tells whether the device may still touch a region. */
    boolean usesRegion() {
        return completed < Math.min(lastDirect, posted);
    }

    /** Waits for a halted queue pair to let go of all regions, and returns false if it does not. */
    boolean drain() {
        for (long start = System.nanoTime(); usesRegion() && System.nanoTime() - start < DRAIN_NANOS; ) {
            if (pool.poll() == 0) {
                LockSupport.parkNanos(10_000);
            }
        }
        return !usesRegion();
    }

    /** Gives everything back, once the queue pair has been destroyed. */
    void abandon() {
        succeeded = Math.min(succeeded, retired);
        while (retired < queued) {
            retireOne();
        }
        completed = retired;
    }

    long queued() {
        return queued;
    }

    long posted() {
        return posted;
    }

    long confirmed() {
        return Math.min(retired, succeeded);
    }

    /** Tells whether the device has answered any request. */
    boolean hasAnswer() {
        return Math.min(completed, succeeded) > 0;
    }

    boolean isIdle() {
        return completed == queued;
    }

    private static int slot(long number) {
        return (int) number & (DEPTH - 1);
    }
}
