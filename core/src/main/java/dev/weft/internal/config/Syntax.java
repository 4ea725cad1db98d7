package dev.weft.internal.config;

import java.util.List;

/** Parses one kind of value. */
interface Syntax<T> {
    /**
     * Parses text that has no space around it.
     *
     * @param warnings receives a sentence for each part that native UCX tolerates, but that Weft has to adjust
     * @throws IllegalArgumentException with a sentence on what is wrong; the caller adds the key, value and source
     */
    T parse(String text, List<String> warnings);

    /** Describes the valid values, as a phrase that can follow "expected". */
    String describe();
}
