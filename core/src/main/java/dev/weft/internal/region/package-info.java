/** A context's regions: the memory that peers may read and write, and the table in which they find it. */
@NullMarked
package dev.weft.internal.region;

import org.jspecify.annotations.NullMarked;
