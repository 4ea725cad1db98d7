/**
 * Makes several lanes, or one after another, look like a single lane to a session. Every frame gets a position in its
 * direction's stream, so the protocols above need not know that frames are spread out or sent again.
 *
 * <pre>
 * LaneGroups           a worker's groups: starts them, and takes the lanes that join
 * LaneGroup            the Lane that the session sees; decides when it ends
 *   GroupSender        chooses a member for each frame, and sends again from the ReplayLog
 *   GroupReceiver      delivers each position once, in order
 *   Member             one real lane, with what it carries and its Throughput
 *   MemberMonitor      notices the members that are silent
 *   Dialer             connects further members, to resume or as the StripingPolicy says
 * </pre>
 */
@NullMarked
package dev.weft.internal.multilane;

import org.jspecify.annotations.NullMarked;
