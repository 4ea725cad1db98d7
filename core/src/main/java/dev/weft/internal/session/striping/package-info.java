/** Spreads the data of long messages over several links to native UCX, which takes a DATA frame on any of its sockets. */
@NullMarked
package dev.weft.internal.session.striping;

import org.jspecify.annotations.NullMarked;
