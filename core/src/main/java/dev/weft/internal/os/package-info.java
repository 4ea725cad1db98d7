/** Linux's system calls and libibverbs, one method for each function. */
@NullMarked
package dev.weft.internal.os;

import org.jspecify.annotations.NullMarked;
