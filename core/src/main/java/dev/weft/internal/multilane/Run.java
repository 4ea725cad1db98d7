package dev.weft.internal.multilane;

import dev.weft.internal.util.QueueNode;

/** Consecutive frames that one member has been given, or that must be sent again. */
final class Run extends QueueNode {
    long start;
    long end;

    /** The member's count after the last of them. */
    long count;

    /** The position of the member's own lane after the last of them. */
    long lanePosition;
}
