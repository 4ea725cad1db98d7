/** RDMA devices as interfaces, and their implementation on libibverbs. Tests supply a simulated one. */
@NullMarked
package dev.weft.internal.io.rdma;

import org.jspecify.annotations.NullMarked;
