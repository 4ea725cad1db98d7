/** Connects paired lanes between Weft peers over TCP, and keeps that connection open to notice a peer's death. */
@NullMarked
package dev.weft.internal.transport.outofband;

import org.jspecify.annotations.NullMarked;
