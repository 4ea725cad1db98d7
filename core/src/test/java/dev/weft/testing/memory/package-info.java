/**
 * A simulated operating system under the real TCP and ring transports.
 *
 * <pre>
 * CheckedTransport, CheckedLane   check the rules of a lane, shrink its sizes and lose frames
 * transport.tcp, transport.ring   the real code
 * Simulated*                      event loop, sockets, host, and the doorbells and memory of rings
 * World, Node                     the clock, the seeded randomness and the processes
 * </pre>
 */
package dev.weft.testing.memory;
