/** Presents any of libuct's transports as one of Weft's, from nothing but the capabilities that it reports. */
@NullMarked
package dev.weft.uct;

import org.jspecify.annotations.NullMarked;
