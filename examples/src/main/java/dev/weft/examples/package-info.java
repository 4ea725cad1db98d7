/** Short programs to copy. Each file stands alone, and needs only weft-core. */
@NullMarked
package dev.weft.examples;

import org.jspecify.annotations.NullMarked;
