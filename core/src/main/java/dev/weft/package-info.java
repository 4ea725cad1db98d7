/**
 * Tagged and active messages, streams, remote memory and atomics, over shared memory, TCP and RDMA, on UCX's wire.
 *
 * <p>Start at {@link dev.weft.Context}. These rules hold for every member that does not say otherwise:
 *
 * <ul>
 *   <li><b>Threads.</b> A {@link dev.weft.Worker}, and all that was made from it, serves one thread at a time. Any
 *       thread may call; one that calls while another is inside gets an {@link java.lang.IllegalStateException}.
 *       Getters such as {@code isDone}, {@code status} and {@code size}, {@code attach}, and methods that only make an
 *       object, are under the same rule but need not check it, so a thread that polls them while another drives the worker may never see a change. Any
 *       thread may use what is immutable.
 *   <li><b>Buffers.</b> A buffer belongs to Weft from the call until its {@link dev.weft.Request} is done: do not
 *       change one that is being sent, nor use one that is being filled. It may be on or off the heap, and must be
 *       accessible to each thread that drives the worker. Closing its arena early fails the request and never harms the
 *       JVM. Arrays, such as keys, are copied.
 *   <li><b>Completion.</b> Any operation may be done when its call returns. The success of one that sends or writes
 *       proves only that its buffer is free; of one that receives or reads, that the bytes are there.
 *   <li><b>Forms.</b> The short form of an operation takes a whole segment and returns a new request. The full form
 *       takes a range or a list, and a request to reuse, and allocates nothing. All forms behave alike.
 *   <li><b>Waits</b> make progress, spin briefly and then sleep. With a timeout of zero or less they poll once. An
 *       interrupt makes a wait that is not over throw, with {@link dev.weft.Status#INTERRUPTED}, and its flag stays
 *       set. A wait for one operation then throws {@link dev.weft.UnfinishedException}, and any other
 *       {@link dev.weft.WeftException}.
 *   <li><b>Errors.</b> A caller's mistake throws, and so does new work for a closed worker. What the network or the
 *       peer does is a {@link dev.weft.Status}.
 *   <li><b>Callbacks</b> run inside {@link dev.weft.Worker#progress()} or a wait, on its thread. They may start
 *       operations but not wait. What they throw is logged, and the worker goes on.
 * </ul>
 *
 * <h2>Compatibility</h2>
 *
 * <p>Later releases keep every signature here, the names of settings and of lanes, and may add members and constants. Only Weft implements these
 * interfaces. What may change is the names in {@code statistics()}; the text of {@code detail()}, {@code toString()},
 * {@code rejectedLanes()} and other messages for people; the defaults of settings; and the set of statuses, so treat an
 * unknown one as a failure. {@code weft-uct} uses internal packages, and must have the same version as
 * {@code weft-core}.
 */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
