/** The context, the worker and the endpoint: thin owners that check each call and delegate it. */
@NullMarked
package dev.weft.internal.worker;

import org.jspecify.annotations.NullMarked;
