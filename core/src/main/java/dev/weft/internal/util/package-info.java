/** Collections that allocate nothing in steady use, and the shared cleaner. */
@NullMarked
package dev.weft.internal.util;

import org.jspecify.annotations.NullMarked;
