/** Side-by-side benchmarks. A further contender or suite is one class, and one line in {@code Catalog}. */
@NullMarked
package dev.weft.bench;

import org.jspecify.annotations.NullMarked;
