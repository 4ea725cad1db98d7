/** The programs that take turns. They write every message afresh, and check it. */
@NullMarked
package dev.weft.bench.traffic;

import org.jspecify.annotations.NullMarked;
