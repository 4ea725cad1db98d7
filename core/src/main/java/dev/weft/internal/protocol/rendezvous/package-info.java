/** Messages whose data stays with the sender until the receiver has a place for it. */
@NullMarked
package dev.weft.internal.protocol.rendezvous;

import org.jspecify.annotations.NullMarked;
