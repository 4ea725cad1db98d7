/** Lanes made of one single-writer ring for each direction. */
@NullMarked
package dev.weft.internal.transport.ring;

import org.jspecify.annotations.NullMarked;
