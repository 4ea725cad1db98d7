/** Remote memory access: puts, gets and atomics, on the side that starts them and on the side that serves them. */
@NullMarked
package dev.weft.internal.protocol.rma;

import org.jspecify.annotations.NullMarked;
