package dev.weft.collectives;

/**
 * A message that has been received.
 *
 * @param source the sender's rank
 * @param tag the tag that it was sent with
 * @param length its bytes
 */
public record Received(int source, int tag, long length) {}
