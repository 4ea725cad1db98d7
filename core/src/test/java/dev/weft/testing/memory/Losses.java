package dev.weft.testing.memory;

import java.util.BitSet;

/** Decides which frames a {@link World} loses, each with its connection, and remembers them by id. */
public final class Losses {
    /** Each can hold a resume up for a timeout, and together they must not outlast the resume timeout. */
    private static final int MOST_SURVIVABLE_PARTITIONS = 2;

    private final World world;
    private final BitSet sent = new BitSet();
    private final BitSet lost = new BitSet();
    private int frameIdToLose = -1;
    private boolean losesNext;

    /** Whether it loses only what a session must survive, and how much more of that. */
    private boolean survivableOnly;

    private int lossesLeft = Integer.MAX_VALUE;
    private int partitionsLeft = Integer.MAX_VALUE;
    private boolean fatal;

    Losses(World world) {
        this.world = world;
    }

    /** Loses the first frame with this id. */
    public synchronized void loseFirst(int frameId) {
        frameIdToLose = frameId;
    }

    /** Loses whichever frame, connection message or part of a handshake is sent next. */
    public synchronized void loseNext() {
        losesNext = true;
    }

    /** Loses at most so many frames by chance, since a session that resumes would otherwise never get far. */
    public synchronized void limitTo(int most) {
        lossesLeft = most;
    }

    /** Loses frames by chance only on lanes that their sessions can do without. */
    public synchronized void keepSurvivable() {
        survivableOnly = true;
        partitionsLeft = MOST_SURVIVABLE_PARTITIONS;
    }

    /** Returns the ids of the frames that have been sent. A connection message has id 0. */
    public synchronized BitSet sentFrameIds() {
        return (BitSet) sent.clone();
    }

    public synchronized BitSet lostFrameIds() {
        return (BitSet) lost.clone();
    }

    /** Tells whether a loss may have ended a session. */
    public synchronized boolean mayHaveBeenFatal() {
        return fatal;
    }

    /** Notes a frame, and decides whether it is lost. */
    boolean loses(int frameId, boolean survivable) {
        boolean byChance = world.happens(world.conditions.laneFailureChance());
        synchronized (this) {
            sent.set(frameId);
            boolean loses = losesNext
                    || (frameId == frameIdToLose && !lost.get(frameId))
                    || (byChance && (survivable || !survivableOnly) && lossesLeft-- > 0);
            losesNext = false;
            if (loses) {
                lost.set(frameId);
                fatal |= !survivable || !survivableOnly;
            }
            return loses;
        }
    }

    synchronized void noteFatal(int frameId) {
        lost.set(frameId);
        fatal = true;
    }

    synchronized boolean takePartition() {
        return partitionsLeft-- > 0;
    }
}
