/** Tables and the chart. */
@NullMarked
package dev.weft.bench.report;

import org.jspecify.annotations.NullMarked;
