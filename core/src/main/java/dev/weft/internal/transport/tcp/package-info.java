/** Lanes and listeners on TCP, as native UCX has them on the wire. */
@NullMarked
package dev.weft.internal.transport.tcp;

import org.jspecify.annotations.NullMarked;
