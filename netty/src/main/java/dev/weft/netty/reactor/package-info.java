/** Runs Reactor Netty, and so Spring WebFlux, on Weft. The framework is an optional dependency, which the program brings. */
@NullMarked
package dev.weft.netty.reactor;

import org.jspecify.annotations.NullMarked;
