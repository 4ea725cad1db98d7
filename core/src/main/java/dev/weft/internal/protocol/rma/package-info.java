/** Regions, and the puts, gets and atomics on them. */
@NullMarked
package dev.weft.internal.protocol.rma;

import org.jspecify.annotations.NullMarked;
