/** What a worker needs from the operating system to wait and to move bytes, as interfaces. */
@NullMarked
package dev.weft.internal.io;

import org.jspecify.annotations.NullMarked;
