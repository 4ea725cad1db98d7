/**
 * Tagged and active messages, streams, remote memory and atomics, over shared memory and TCP, on UCX's wire.
 *
 * <p>Start at {@link dev.weft.Context}. These rules hold throughout, unless a member says otherwise:
 *
 * <ul>
 *   <li><b>Threads.</b> A {@link dev.weft.Worker}, and all that was made from it, serves one thread at a time. Any
 *       thread may call; one that calls while another is inside gets an {@link java.lang.IllegalStateException}.
 *   <li><b>Buffers.</b> A buffer belongs to Weft from the call until its {@link dev.weft.Request} is done. It may be on
 *       or off the heap. Closing its arena early fails the request and never harms the JVM.
 *   <li><b>Two forms.</b> The short form of an operation returns a new request. The full form takes a range and a
 *       request to reuse, and allocates nothing.
 *   <li><b>Errors.</b> A caller's mistake throws. What the network or the peer does is a {@link dev.weft.Status}.
 *   <li><b>Callbacks</b> run inside {@link dev.weft.Worker#progress()}. They may start operations but not wait. What
 *       they throw is logged, and the worker goes on.
 * </ul>
 */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
