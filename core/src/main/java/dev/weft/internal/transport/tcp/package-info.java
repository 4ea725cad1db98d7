/**
 * Lanes and listeners on TCP, with native UCX's bytes on the wire. Sockets, timers and the host are reached only through
 * the interfaces of {@code io}.
 *
 * <pre>
 * TcpLane              the Lane; takes the read turns, and closes the parts below
 *   FrameDecoder       bytes to frames
 *   Handshake          gets the socket, by connecting or from a HelloReader
 *     FrameWriter      frames to bytes, and when to write them
 *       LaneSocket     the channel, its state and its interest in events
 *         ReadPolicy   whether to poll the socket or wait for the event loop
 * </pre>
 */
@NullMarked
package dev.weft.internal.transport.tcp;

import org.jspecify.annotations.NullMarked;
