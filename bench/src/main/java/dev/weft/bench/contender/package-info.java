/** Starts the processes of each side of a comparison, and tells them when to run. */
@NullMarked
package dev.weft.bench.contender;

import org.jspecify.annotations.NullMarked;
