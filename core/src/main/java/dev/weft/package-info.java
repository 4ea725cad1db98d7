/**
 * Tagged and active messages, streams, remote memory and atomics, over shared memory, TCP and RDMA, using UCX's wire
 * protocol.
 *
 * <p>Start at {@link dev.weft.Context}. These rules apply to every member whose own documentation does not say
 * otherwise:
 *
 * <ul>
 *   <li><b>Threads.</b> Only one thread at a time may use a {@link dev.weft.Worker} and the objects made from it. It
 *       need not always be the same thread, but a call that overlaps another thread's throws
 *       {@link java.lang.IllegalStateException}. The rule also covers getters such as {@code isDone}, {@code status}
 *       and {@code size}, {@code attach}, and methods that only create an object, although these need not check it: a
 *       thread that polls a getter while another drives the worker may never see a change. Any thread may use an
 *       immutable object.
 *   <li><b>Buffers.</b> A buffer belongs to Weft from the call until its {@link dev.weft.Request} is done: do not
 *       change a buffer that is being sent, and do not use one that is being filled. It may be on or off the heap, and
 *       must be accessible to each thread that drives the worker. Closing its arena early fails the request, and never
 *       crashes the JVM. Arrays, such as keys, are copied.
 *   <li><b>Completion.</b> Any operation may already be done when its call returns. A successful send or write proves
 *       only that its buffer can be reused. A successful receive or read proves that the bytes are in the buffer.
 *   <li><b>Forms.</b> The <em>short form</em> of an operation takes a whole segment and returns a new request. The
 *       <em>full form</em> takes a range or a list, and a request to reuse, and allocates nothing. All forms behave
 *       alike.
 *   <li><b>Waits</b> make progress, spin briefly and then sleep. With a timeout of zero or less they poll once. If the
 *       thread is interrupted before the wait is satisfied, the wait throws with {@link dev.weft.Status#INTERRUPTED},
 *       and the interrupt flag stays set. A wait for one operation then throws {@link dev.weft.UnfinishedException},
 *       and any other wait throws {@link dev.weft.WeftException}.
 *   <li><b>Errors.</b> Misuse of the API throws an exception, and so does starting work on a closed worker. A failure
 *       of the network or the peer is reported as a {@link dev.weft.Status}.
 *   <li><b>Callbacks</b> run inside {@link dev.weft.Worker#progress()} or a wait, on the calling thread. They may start
 *       operations, but must not wait. An exception from a callback is logged, and the worker continues.
 * </ul>
 *
 * <h2>Compatibility</h2>
 *
 * <p>Later releases keep every signature here, the names of settings, lanes and statistics, and may add members and
 * constants. Only Weft implements these interfaces. These may change: the text of
 * {@code detail()}, {@code toString()}, {@code rejectedLanes()} and other messages for people; the defaults of
 * settings; and the set of statuses, so treat an unknown one as a failure. {@code weft-uct} uses internal packages, and
 * must have the same version as {@code weft-core}.
 */
@NullMarked
package dev.weft;

import org.jspecify.annotations.NullMarked;
