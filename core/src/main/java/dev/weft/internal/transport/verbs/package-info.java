/** RDMA over reliable-connection queue pairs, in the wire format of UCX's {@code rc_verbs}. */
@NullMarked
package dev.weft.internal.transport.verbs;

import org.jspecify.annotations.NullMarked;
