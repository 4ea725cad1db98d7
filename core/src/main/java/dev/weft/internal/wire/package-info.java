/** The layout of each frame, address and key, and the checks that it must pass on arrival. */
@NullMarked
package dev.weft.internal.wire;

import org.jspecify.annotations.NullMarked;
