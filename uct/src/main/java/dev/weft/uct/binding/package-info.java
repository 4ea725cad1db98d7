/** Every call into libuct, and every call back from it. */
@NullMarked
package dev.weft.uct.binding;

import org.jspecify.annotations.NullMarked;
