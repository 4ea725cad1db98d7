package dev.weft.bench.peer;

/**
 * A server's side of the clients that {@link CrowdMain} connects. It reads and drops what an idle client sends. It reads
 * nothing from a stalled client, and sends it more than it will take.
 */
interface Crowd {
    int BYTES_FOR_STALLED_CLIENT = 32 << 20;

    /** Returns the port for idle clients and the port for stalled ones, with a space between. */
    String ports();

    /** Returns the number of idle clients that are connected, and of stalled ones for which output still waits. */
    String count();
}
