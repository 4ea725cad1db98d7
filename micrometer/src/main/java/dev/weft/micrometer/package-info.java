/** Meters for all of a process's workers: see {@link dev.weft.micrometer.WeftMetrics}. */
@NullMarked
package dev.weft.micrometer;

import org.jspecify.annotations.NullMarked;
