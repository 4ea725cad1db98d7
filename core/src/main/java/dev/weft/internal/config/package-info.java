/** The declaration and parsing of settings, and Weft's log. */
@NullMarked
package dev.weft.internal.config;

import org.jspecify.annotations.NullMarked;
