/** The command line of {@code bin/bench}, and its suites. */
@NullMarked
package dev.weft.bench;

import org.jspecify.annotations.NullMarked;
