/** Memory of regions that other processes on this host can map. */
@NullMarked
package dev.weft.internal.transport.shared;

import org.jspecify.annotations.NullMarked;
