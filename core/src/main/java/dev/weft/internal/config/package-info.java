/** Settings, each declared once, and the log that names them. */
@NullMarked
package dev.weft.internal.config;

import org.jspecify.annotations.NullMarked;
