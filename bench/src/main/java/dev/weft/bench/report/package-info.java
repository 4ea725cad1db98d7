/** Tables, CSV and charts. */
@NullMarked
package dev.weft.bench.report;

import org.jspecify.annotations.NullMarked;
