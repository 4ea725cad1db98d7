/** The libraries that are compared, and the processes that they run in. */
@NullMarked
package dev.weft.bench.contender;

import org.jspecify.annotations.NullMarked;
