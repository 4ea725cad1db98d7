/** Every downcall and all raw memory access, and nothing else. */
@NullMarked
package dev.weft.internal.os;

import org.jspecify.annotations.NullMarked;
