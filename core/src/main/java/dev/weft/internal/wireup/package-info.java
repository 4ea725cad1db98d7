/** How links begin and end: addresses, listeners, wire-up, endpoint matching, the choice of a lane, and closing. */
@NullMarked
package dev.weft.internal.wireup;

import org.jspecify.annotations.NullMarked;
