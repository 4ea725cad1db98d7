/** Runs Vert.x 5 on Weft. The framework is an optional dependency, which the program brings. */
@NullMarked
package dev.weft.netty.vertx;

import org.jspecify.annotations.NullMarked;
