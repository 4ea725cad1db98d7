package org.openucx.jucx.ucp;

import java.util.concurrent.atomic.AtomicLong;

/** The source of what JUCX calls native ids. */
final class Ids {
    private static final AtomicLong LAST = new AtomicLong();

    private Ids() {}

    static long next() {
        return LAST.incrementAndGet();
    }
}
