package dev.weft.cli.perftest;

import java.util.List;

/** Where a run's figures go. */
interface Report {
    /** Called before the first test. */
    default void begin() {}

    /** Called before each test. */
    default void beginCase(Case test) {}

    /** Called every second, by the thread whose result it is. */
    default void interim(Case test, int thread, Result result) {}

    /** Called after each test, with each thread's result. */
    default void endCase(Case test, List<Result> results) {}
}
