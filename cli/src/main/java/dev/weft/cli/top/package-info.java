/** The {@code top} command. */
@NullMarked
package dev.weft.cli.top;

import org.jspecify.annotations.NullMarked;
