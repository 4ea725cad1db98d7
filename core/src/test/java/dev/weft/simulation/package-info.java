/**
 * A deterministic simulation of real workers in an in-memory world. One seed chooses a script and drives it: a few equals
 * with random operations, delays, failures, cancels, closes and kills; or a server with healthy clients in a crowd of bad
 * ones. {@code -Dweft.seeds=N} sets how many seeds run, and {@code -Dweft.seed=S} the first.
 */
package dev.weft.simulation;
