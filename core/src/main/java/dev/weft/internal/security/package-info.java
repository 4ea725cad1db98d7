/**
 * TLS 1.3 on any event loop. All cryptography is the {@code SSLEngine}'s or the JDK's.
 *
 * <pre>
 * Security             a context's engines: from the user, or from SecretEngines
 * ChannelHandshake     drives a handshake on a socket, and turns that into a TlsChannel
 *   TlsHandshake       the worker's side: checks and collects records, for a socket or a lane
 *     Negotiation      a helper thread's side: runs the engine, and ends with the Greeting
 * TlsChannel           an established connection, as a ByteChannel
 *   RecordReader, RecordWriter, TlsBuffers
 * </pre>
 */
@NullMarked
package dev.weft.internal.security;

import org.jspecify.annotations.NullMarked;
