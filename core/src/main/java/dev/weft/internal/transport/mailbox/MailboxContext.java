package dev.weft.internal.transport.mailbox;

import dev.weft.internal.config.Log;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.transport.ring.RingLanes;

/** What all of one worker's mailbox connections share. */
record MailboxContext(EpollEventLoop loop, RingLanes lanes, Log log, long connectTimeoutNanos) {}
