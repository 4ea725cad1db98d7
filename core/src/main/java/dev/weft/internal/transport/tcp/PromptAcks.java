package dev.weft.internal.transport.tcp;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of {@link NagleControl}. While the peer asks for it, input is acknowledged without TCP's usual
 * delay, because the peer's kernel holds further bytes until then.
 */
final class PromptAcks {
    /**
     * Each acknowledgement releases a packet, so a lane that is being polled leaves this long for the packet to fill.
     */
    private static final long INTERVAL_NANOS = 200_000;

    private final EventLoop loop;
    private final LaneSocket socket;
    private boolean wanted;
    private boolean owed;
    private long lastNanos;

    PromptAcks(EventLoop loop, LaneSocket socket) {
        this.loop = loop;
        this.socket = socket;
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

    /** May put the acknowledgement off, so the lane must get another turn or call {@link #send}. */
    void sendIfDue() {
        if (owed && loop.nanoTime() - lastNanos >= INTERVAL_NANOS) {
            send();
        }
    }

    void send() {
        if (owed && !socket.isClosed()) {
            owed = false;
            lastNanos = loop.nanoTime();
            socket.channel().acknowledgeNow();
        }
    }
}
