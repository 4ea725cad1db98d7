/** A worker's event loop on epoll, which all transports share. */
@NullMarked
package dev.weft.internal.transport.poll;

import org.jspecify.annotations.NullMarked;
