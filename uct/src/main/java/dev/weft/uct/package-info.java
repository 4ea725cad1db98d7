/** Makes any of libuct's transports a Weft transport, using only the capabilities that it reports. */
@NullMarked
package dev.weft.uct;

import org.jspecify.annotations.NullMarked;
