/**
 * ucx_perftest on Weft's public API. {@code PerftestCommand} turns the command line into a plan of cases and reaches the
 * other end over a {@code Control} connection. A {@code Session} runs each case in rounds, with one {@code Runner} for each
 * thread, which drives one kind of {@code Traffic} under a {@code Meter}. Among ranks, a {@code CollectiveSession} and a
 * {@code CollectiveRunner} take their places.
 */
@NullMarked
package dev.weft.cli.perftest;

import org.jspecify.annotations.NullMarked;
