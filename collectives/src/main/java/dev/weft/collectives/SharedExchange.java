package dev.weft.collectives;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An operation's rounds in a {@link HostMemory}. It is reused from call to call. */
abstract class SharedExchange {
    static final int EVERY_RANK = -1;
    static final int NO_RANK = -2;

    MemorySegment input = MemorySegment.NULL;
    MemorySegment output = MemorySegment.NULL;

    private @Nullable HostMemory memory;
    private long ticket;
    private long rounds;
    private long round;
    private boolean writes;
    private boolean written;

    /** The index of the rank whose slots are read, {@link #EVERY_RANK} or {@link #NO_RANK}. */
    private int source;

    /** The ranks whose slots of this round are known to be ready. */
    private int ready;

    final void begin(HostMemory hostMemory, long roundCount, boolean fillsSlots, int sourceIndex) {
        memory = hostMemory;
        ticket = hostMemory.takeTicket();
        rounds = roundCount;
        round = 0;
        writes = fillsSlots;
        written = false;
        source = sourceIndex;
        ready = 0;
    }

    /** Fills this rank's slot. */
    abstract void write(HostMemory host, long roundNumber);

    /** Reads the slots, which are ready. */
    abstract void read(HostMemory host, long roundNumber);

    /** Takes the rounds that it can, and returns whether that was all. */
    final boolean advance(long tag) {
        HostMemory host = Objects.requireNonNull(memory);
        if (!host.isTurnOf(ticket)) {
            return false;
        }
        for (; round < rounds; round++) {
            if (writes && !written) {
                if (!host.hasRoom()) {
                    return false;
                }
                write(host, round);
                host.publish(tag);
                written = true;
            }
            if (source != NO_RANK) {
                if (!areReady(host, tag)) {
                    return false;
                }
                read(host, round);
            }
            host.finishRound();
            written = false;
            ready = 0;
        }
        return host.endTurn();
    }

    private boolean areReady(HostMemory host, long tag) {
        if (source != EVERY_RANK) {
            return host.isPublished(source, tag);
        }
        while (ready < host.team.size && (ready == host.team.self || host.isPublished(ready, tag))) {
            ready++;
        }
        return ready == host.team.size;
    }

    /** Returns a number that changes as long as it advances. */
    final long round() {
        return round;
    }

    final int awaitedPeer() {
        return memory != null && memory.isTurnOf(ticket) ? memory.awaitedPeer() : Schedule.NO_PEER;
    }

    final void clear() {
        memory = null;
        input = MemorySegment.NULL;
        output = MemorySegment.NULL;
    }
}
