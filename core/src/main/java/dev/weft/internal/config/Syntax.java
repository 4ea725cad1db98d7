package dev.weft.internal.config;

/** Reads one kind of value. */
interface Syntax<T> {
    /**
     * Parses text that has no space around it.
     *
     * @throws IllegalArgumentException with a sentence on what is wrong; the caller adds the key, value and source
     */
    T parse(String text);

    /** Describes the valid values, as a phrase that can follow "expected". */
    String describe();
}
