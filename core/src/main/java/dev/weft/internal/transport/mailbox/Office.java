package dev.weft.internal.transport.mailbox;

import dev.weft.internal.config.Log;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.transport.ring.RingLanes;

/**
 * What all of one worker's mailboxes use.
 *
 * @param scratch holds the inbox and the bell
 */
record Office(EpollEventLoop poller, RingLanes lanes, Log log, long connectTimeoutNanos, Scratch scratch) {
    static final int INBOX_LENGTH = 64;
    static final int SCRATCH_LENGTH = INBOX_LENGTH + 1;

    /** Returns where to read bells. */
    long inbox() {
        return scratch.address();
    }

    /** Returns the address of a zero byte. */
    long bell() {
        return scratch.address() + INBOX_LENGTH;
    }
}
