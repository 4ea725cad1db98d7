/** An endpoint's ordered bytes. */
@NullMarked
package dev.weft.internal.protocol.stream;

import org.jspecify.annotations.NullMarked;
