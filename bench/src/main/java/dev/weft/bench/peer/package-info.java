/** The programs that are measured: a client and a server for each library. They run in child processes. */
@NullMarked
package dev.weft.bench.peer;

import org.jspecify.annotations.NullMarked;
