/** What the I/O layers of all systems share. */
@NullMarked
package dev.weft.internal.io.loop;

import org.jspecify.annotations.NullMarked;
