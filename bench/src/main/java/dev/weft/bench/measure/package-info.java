/** Gives two contenders alternating turns, and estimates the ratio of their speeds. */
@NullMarked
package dev.weft.bench.measure;

import org.jspecify.annotations.NullMarked;
