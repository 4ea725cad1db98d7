/** The context, the worker and its endpoints, which check each call and pass it on; the progress loop; the frame router. */
@NullMarked
package dev.weft.internal.worker;

import org.jspecify.annotations.NullMarked;
