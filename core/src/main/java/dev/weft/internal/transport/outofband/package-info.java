/** Lets Weft peers dial a transport whose lanes are paired, by a TCP call that then stays as the lane's lifeline. */
@NullMarked
package dev.weft.internal.transport.outofband;

import org.jspecify.annotations.NullMarked;
