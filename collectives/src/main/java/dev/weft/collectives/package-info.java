/** Groups of ranks, and collective operations among them. Start at {@link dev.weft.collectives.Group}. */
@NullMarked
package dev.weft.collectives;

import org.jspecify.annotations.NullMarked;
