/** The transport from a worker to itself. */
@NullMarked
package dev.weft.internal.transport.self;

import org.jspecify.annotations.NullMarked;
