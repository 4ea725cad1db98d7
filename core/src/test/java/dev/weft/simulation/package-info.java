/**
 * A deterministic simulation: several real workers in an in-memory world, driven by one seed through random operations,
 * delays, failures, cancels, closes and kills. {@code -Dweft.seeds=N} sets how many seeds run, and {@code -Dweft.seed=S}
 * the first.
 */
package dev.weft.simulation;
