/** The I/O layer of the portable path, on {@code java.nio} alone. */
@NullMarked
package dev.weft.internal.io.nio;

import org.jspecify.annotations.NullMarked;
