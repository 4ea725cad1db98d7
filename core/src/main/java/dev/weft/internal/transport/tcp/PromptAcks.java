package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.TcpSockets;
import org.jspecify.annotations.Nullable;

/** The receiving side of {@link Gathering}: acknowledges input soon, since the peer's kernel holds more until then. */
final class PromptAcks {
    /** Each acknowledgement releases a packet, so a lane that is being polled lets this much gather between two. */
    private static final long INTERVAL_NANOS = 200_000;

    private final long scratch;
    private boolean wanted;
    private boolean owed;
    private long lastNanos;

    PromptAcks(long scratch) {
        this.scratch = scratch;
    }

    /** Takes the peer's ACK_MODE. Returns what is wrong with it, or null. */
    @Nullable
    String onModeFrame(long body, int length) {
        if (length != TcpFrames.ACK_MODE_LENGTH) {
            return "an ACK_MODE of " + length + " bytes";
        }
        wanted = Memory.getByte(body) != 0;
        return null;
    }

    void onInput() {
        owed = wanted;
    }

    /** For a lane that is sure of another turn, or else of a call of {@link #send}. */
    void sendIfDue(int socket) {
        if (owed && System.nanoTime() - lastNanos >= INTERVAL_NANOS) {
            send(socket);
        }
    }

    void send(int socket) {
        if (owed && socket >= 0) {
            owed = false;
            lastNanos = System.nanoTime();
            TcpSockets.acknowledgeNow(socket, scratch);
        }
    }
}
