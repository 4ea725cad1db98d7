/** What the protocols ask of a transport: ordered lanes of frames that answer "no room" instead of queueing. */
@NullMarked
package dev.weft.internal.transport;

import org.jspecify.annotations.NullMarked;
