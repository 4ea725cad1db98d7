package dev.weft.internal.transport.mailbox;

import dev.weft.Status;

/** Why a connection was rejected: the one byte that the accepting side sends before it hangs up. */
enum RejectReason {
    USER(1, "it comes from another user"),
    HANDSHAKE(2, "its handshake is damaged or of another version"),
    MEMORY(3, "its memory is missing, not sealed or of the wrong length"),
    DESCRIPTORS(4, "the accepting process is out of descriptors; raise its limit with ulimit -n"),
    RESOURCES(5, "the accepting process cannot map or watch it"),
    TIMEOUT(6, "it sent no handshake in time");

    final byte code;
    final String description;

    RejectReason(int code, String description) {
        this.code = (byte) code;
        this.description = description;
    }

    /** Returns the status for a byte on the socket that is not a doorbell. */
    static Status statusOf(int code) {
        for (RejectReason reason : values()) {
            if (reason.code == code) {
                return Status.UNREACHABLE.withDetail("the peer refused the connection: " + reason.description);
            }
        }
        return Status.PROTOCOL_ERROR.withDetail("the peer sent the byte " + code + " instead of a doorbell");
    }
}
