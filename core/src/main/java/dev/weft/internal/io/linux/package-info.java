/** The I/O layer on Linux. */
@NullMarked
package dev.weft.internal.io.linux;

import org.jspecify.annotations.NullMarked;
