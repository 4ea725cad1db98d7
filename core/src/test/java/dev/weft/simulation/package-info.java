/**
 * A deterministic simulation of real workers and transports on a simulated host. One seed chooses a script and drives
 * it: a few peers with random operations, delays, failures, cancels, closes and kills; or a server with healthy clients
 * in a crowd of bad ones. {@code -Dweft.seeds=N} sets how many seeds run, and {@code -Dweft.seed=S} the first.
 */
package dev.weft.simulation;
