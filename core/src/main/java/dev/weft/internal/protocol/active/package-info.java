/** Active messages, which go to a handler instead of a posted receive. */
@NullMarked
package dev.weft.internal.protocol.active;

import org.jspecify.annotations.NullMarked;
