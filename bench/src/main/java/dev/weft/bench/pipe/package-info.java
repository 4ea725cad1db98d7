/** The same loops for every Java library. These classes run in the two child JVMs. */
@NullMarked
package dev.weft.bench.pipe;

import org.jspecify.annotations.NullMarked;
