/** Tagged messages: matching, and the eager and synchronous protocols. */
@NullMarked
package dev.weft.internal.protocol.tag;

import org.jspecify.annotations.NullMarked;
