package dev.weft.collectives;

import dev.weft.Region;
import dev.weft.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The memory through which a group's ranks on one host exchange data. It is a region of their leader's. All go through the
 * same rounds. In each, a rank may fill the next of its slots and stamp it, and it reads the slots that it needs. A slot is
 * filled again once every rank has finished its round.
 *
 * <pre>
 * for each rank   0: rounds finished (8)   8: whether it has closed the group (8)   128: its slots
 * a slot          0: a hash of the operation's tag and the round (8)   8: up to 56 bytes, or else from 64: the data
 * </pre>
 */
final class HostMemory {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    private static final int LINE = 64;

    /** Processors fetch lines in pairs, so the counters get two. */
    private static final int HEADER = 2 * LINE;

    private static final int CLOSED = 8;

    /** A stamp that is about to come is noticed sooner here than by another round of the wait. */
    private static final int POLLS = 256;

    final Team team;
    final MemorySegment bytes;

    /** How much data a slot holds. */
    final int slotLength;

    private final int slotCount;
    private final long rankStride;
    private final @Nullable Region owned;
    private final @Nullable RemoteRegion mapped;

    private long round;

    /** The rounds that every rank was last seen to have finished. */
    private long finishedByAll;

    // Exchanges take their turns in the order in which they were planned.
    private long ticketsIssued;
    private long ticketServed;

    /** The index of the rank that the last test has failed for. */
    private int awaited;

    /** Takes the region at the leader, and its mapping elsewhere. */
    HostMemory(Team team, Tuning tuning, MemorySegment bytes, @Nullable Region owned, @Nullable RemoteRegion mapped) {
        this.team = team;
        this.bytes = bytes;
        this.owned = owned;
        this.mapped = mapped;
        slotLength = slotLength(team.size, tuning);
        slotCount = slotCount(team.size);
        rankStride = length(team.size, tuning) / team.size;
    }

    static long length(int ranks, Tuning tuning) {
        return ranks * (HEADER + (long) slotCount(ranks) * (HEADER + slotLength(ranks, tuning)));
    }

    /** Each rank has a cell in a slot, which must hold the longest element. */
    private static int slotLength(int ranks, Tuning tuning) {
        return Math.max(tuning.slot(), ranks * Reducer.TILE);
    }

    private static int slotCount(int ranks) {
        return ranks <= 4 ? 8 : ranks <= 16 ? 4 : 2;
    }

    long takeTicket() {
        return ticketsIssued++;
    }

    boolean isTurnOf(long ticket) {
        return ticket == ticketServed;
    }

    /** Ends an exchange, unless what it has read may have been zeroes because the leader has gone. */
    boolean endTurn() {
        if (mapped != null && mapped.memory().isEmpty()) {
            awaited = 0;
            return false;
        }
        ticketServed++;
        return true;
    }

    private long slot(int index) {
        return index * rankStride + HEADER + (round & (slotCount - 1)) * (HEADER + slotLength);
    }

    /** Returns where the data of a rank's slot starts. If little of the slot is used, it shares a cache line with the stamp. */
    long data(int index, long used) {
        return slot(index) + (used <= LINE - Long.BYTES ? Long.BYTES : LINE);
    }

    /** Tells whether this rank may fill its slot. */
    boolean hasRoom() {
        if (round - finishedByAll >= slotCount) {
            long least = round;
            for (int index = 0; index < team.size; index++) {
                long finished = (long) WORD.getAcquire(bytes, index * rankStride);
                if (finished < least) {
                    least = finished;
                    awaited = index;
                }
            }
            finishedByAll = least;
        }
        return round - finishedByAll < slotCount;
    }

    void publish(long tag) {
        WORD.setRelease(bytes, slot(team.self), stamp(tag));
    }

    boolean isPublished(int index, long tag) {
        long slot = slot(index);
        long stamp = stamp(tag);
        for (int poll = 0; poll < POLLS; poll++) {
            if ((long) WORD.getAcquire(bytes, slot) == stamp) {
                return true;
            }
        }
        awaited = index;
        return false;
    }

    /** It is never the zero of fresh memory. */
    private long stamp(long tag) {
        return (tag ^ round * 0x9E37_79B9_7F4A_7C15L) | Long.MIN_VALUE;
    }

    void finishRound() {
        WORD.setRelease(bytes, team.self * rankStride, ++round);
    }

    int awaitedPeer() {
        return team.peer(awaited);
    }

    /** Lets go of it. The leader must keep it until {@link #freeIfUnused} succeeds, because the others may still be reading. */
    void close() {
        WORD.setRelease(bytes, team.self * rankStride + CLOSED, 1L);
        if (mapped != null) {
            mapped.close();
        }
    }

    boolean freeIfUnused(IntPredicate isGone) {
        for (int index = 0; owned != null && index < team.size; index++) {
            if ((long) WORD.getAcquire(bytes, index * rankStride + CLOSED) == 0 && !isGone.test(team.peer(index))) {
                return false;
            }
        }
        if (owned != null) {
            owned.close();
        }
        return true;
    }
}
