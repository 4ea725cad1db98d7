/** Native memory, the copying of users' buffers, and memory that is registered with a device. */
@NullMarked
package dev.weft.internal.memory;

import org.jspecify.annotations.NullMarked;
