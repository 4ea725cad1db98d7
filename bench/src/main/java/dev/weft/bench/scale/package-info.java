/** Programs that measure Weft alone: beside other work, as its load grows, and as it starts. */
@NullMarked
package dev.weft.bench.scale;

import org.jspecify.annotations.NullMarked;
