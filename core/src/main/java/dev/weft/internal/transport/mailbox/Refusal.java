package dev.weft.internal.transport.mailbox;

import dev.weft.Status;
import dev.weft.internal.os.UnixSockets;

/** Why a connection was turned away: the one byte that the accepting side sends before it hangs up. */
enum Refusal {
    USER(1, "it comes from another user"),
    GREETING(2, "its greeting is damaged or of another version"),
    MEMORY(3, "its memory is missing, not sealed or of the wrong length"),
    DESCRIPTORS(4, "the accepting process is out of descriptors; raise its limit with ulimit -n"),
    RESOURCES(5, "the accepting process cannot map or watch it"),
    SILENCE(6, "it sent no greeting in time");

    final byte code;
    final String reason;

    Refusal(int code, String reason) {
        this.code = (byte) code;
        this.reason = reason;
    }

    void send(int socket) {
        UnixSockets.send(socket, new byte[] {code}, -1);
    }

    /** Returns the status for a byte on the socket that is no bell. */
    static Status statusOf(int code) {
        for (Refusal refusal : values()) {
            if (refusal.code == code) {
                return Status.UNREACHABLE.withDetail("the peer refused the connection: " + refusal.reason);
            }
        }
        return Status.PROTOCOL_ERROR.withDetail("the peer sent the byte " + code + " instead of a bell");
    }
}
