/** What is measured, and what came of it. */
@NullMarked
package dev.weft.bench.model;

import org.jspecify.annotations.NullMarked;
