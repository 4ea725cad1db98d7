/**
 * The communication API of JUCX. Start at {@link org.openucx.jucx.ucp.UcpContext}.
 *
 * <ul>
 *   <li>Raw addresses cannot be checked: the memory must stay valid until the request has completed. A {@link
 *       java.nio.ByteBuffer} must be direct, and is kept alive; an operation uses its bytes from position to limit,
 *       and does not move its position.
 *   <li>An operation that completes immediately runs its callback before it returns, and also throws if it failed. All
 *       other callbacks run in {@link org.openucx.jucx.ucp.UcpWorker#progress()}, which throws what they throw.
 *   <li>Any memory type but "host" and "unknown" is unsupported.
 *   <li>Any thread may call any method.
 * </ul>
 */
@NullMarked
package org.openucx.jucx.ucp;

import org.jspecify.annotations.NullMarked;
