/** Connecting and closing: listeners, Weft's and UCX's handshakes, the pairing of endpoints, and the choice of a lane. */
@NullMarked
package dev.weft.internal.wireup;

import org.jspecify.annotations.NullMarked;
