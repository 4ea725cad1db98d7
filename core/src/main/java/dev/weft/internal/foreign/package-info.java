/** Links and calls C functions. */
@NullMarked
package dev.weft.internal.foreign;

import org.jspecify.annotations.NullMarked;
