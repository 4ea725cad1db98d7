/** The fabric of a real process: this host's event loop and the transports that the settings select. */
@NullMarked
package dev.weft.internal.transport.system;

import org.jspecify.annotations.NullMarked;
