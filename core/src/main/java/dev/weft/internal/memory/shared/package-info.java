/** Memory that processes on one host can map from each other. */
@NullMarked
package dev.weft.internal.memory.shared;

import org.jspecify.annotations.NullMarked;
