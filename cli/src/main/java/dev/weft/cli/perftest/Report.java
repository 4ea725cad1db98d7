package dev.weft.cli.perftest;

import java.util.List;

/** Where a run's figures go. */
interface Report {
    /** Comes before the first test. */
    default void begin() {}

    /** Comes before each test. */
    default void beginCase(Case test) {}

    /** Comes every second, from the thread that it is about. */
    default void interim(Case test, int thread, Result result) {}

    /** Comes after each test, with each thread's result. */
    default void endCase(Case test, List<Result> results) {}
}
