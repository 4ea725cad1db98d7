package dev.weft;

import dev.weft.internal.link.EntryQueue;
import java.time.Duration;
import java.util.List;

/**
 * Collects outcomes in the order of completion, successes and errors alike. It grows as needed and loses nothing. An
 * entry is a copy, so its request may be reused before it is read.
 */
public sealed interface CompletionQueue permits EntryQueue {
    /**
     * Takes the next batch, which may be empty. If nothing is queued, it makes progress once, unless called from a
     * callback. The list and its entries are valid until the next read.
     */
    List<Completion> read();

    /** Takes the next batch, and waits for one if need be. It is empty if the time ran out or the worker was woken. */
    List<Completion> read(Duration timeout);

    /** Returns how many entries are waiting. */
    int size();
}
