/** Sets of cases, with Weft's targets and their charts. */
@NullMarked
package dev.weft.bench.suite;

import org.jspecify.annotations.NullMarked;
