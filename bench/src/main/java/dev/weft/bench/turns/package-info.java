/** Compares two pairs of processes by giving them alternating turns. */
@NullMarked
package dev.weft.bench.turns;

import org.jspecify.annotations.NullMarked;
