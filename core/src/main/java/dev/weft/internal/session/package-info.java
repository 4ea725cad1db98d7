/** A worker's state for one peer: its lanes, send queue, flow control, flushes and unfinished operations. */
@NullMarked
package dev.weft.internal.session;

import org.jspecify.annotations.NullMarked;
