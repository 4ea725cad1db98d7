package dev.weft.internal.wireup;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.Credentials;
import dev.weft.internal.security.Role;
import dev.weft.internal.security.Security;
import dev.weft.internal.security.TlsHandshake;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.FrameId;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates a lane that has no TLS of its own, such as a mailbox. The two workers run a TLS handshake in HANDSHAKE
 * frames, and then use the lane in the clear. Until then this takes the lane's events, so no frame reaches a session.
 */
final class LaneHandshake implements LaneEvents, TlsHandshake.Owner {
    private static final int LONGEST_FRAME = 4096;

    /** Gets one call of the first two, from inside an event, unless the handshake is closed first. */
    interface Handler {
        /** Must bind the lane at once. */
        void onAuthenticated(Lane lane, Credentials credentials);

        /** The lane has been closed. */
        void onFailed(Status reason);

        /**
         * Takes a WIREUP frame that comes in place of a handshake. It returns true if the frame proves the lane in another
         * way, and it has bound the lane and delivered the frame.
         */
        default boolean takeRequest(Lane lane, long body, int length) {
            return false;
        }
    }

    private final Lane lane;
    private final Handler handler;
    private final TlsHandshake handshake;
    private final ArrayDeque<byte[]> unsent = new ArrayDeque<>(0);

    /** Is set once only the output is left to send. */
    private @Nullable Credentials credentials;

    private boolean hasSentFrame;
    private boolean laneEnded;
    private boolean finished;

    LaneHandshake(Connector connector, Lane lane, boolean isClient, Handler handler) {
        this.lane = lane;
        this.handler = handler;
        handshake = new TlsHandshake(
                Objects.requireNonNull(connector.security),
                connector.worker.loop,
                new Role(isClient, connector.addresses.uuid, null),
                "the peer on " + lane.name(),
                this);
        lane.bind(this);
        handshake.start();
    }

    boolean hasSentFrame() {
        return hasSentFrame;
    }

    boolean hasOutput() {
        return !unsent.isEmpty();
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        if (frameId == FrameId.HANDSHAKE && credentials == null) {
            handshake.onInput(Memory.getBytes(body, length));
        } else if (frameId == FrameId.WIREUP && handler.takeRequest(lane, body, length)) {
            finish();
        } else {
            onFailed(Status.AUTHENTICATION_FAILED.withDetail("the peer on " + lane.name()
                    + " has not authenticated. It lacks " + Security.SETTINGS + ", or is an older Weft"));
        }
        return YIELD;
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        return null;
    }

    @Override
    public void send(byte[] bytes) {
        int longest = Math.min(LONGEST_FRAME, lane.frameLimit());
        for (int start = 0; start < bytes.length; start += longest) {
            unsent.add(Arrays.copyOfRange(bytes, start, Math.min(bytes.length, start + longest)));
        }
        onWritable();
    }

    @Override
    public void onWritable() {
        while (!unsent.isEmpty() && !laneEnded) {
            long body = lane.reserve(FrameId.HANDSHAKE, unsent.element().length);
            if (body == 0) {
                return;
            }
            Memory.putBytes(body, unsent.remove());
            lane.commit();
            hasSentFrame = true;
        }
        if (credentials != null && !finished) {
            finish();
            handler.onAuthenticated(lane, credentials);
        }
    }

    @Override
    public void onClosed(Status reason) {
        laneEnded = true;
        if (credentials == null) {
            handshake.onEnd(reason);
        } else {
            onFailed(reason);
        }
    }

    @Override
    public void onEstablished(Credentials proved) {
        credentials = proved;
        onWritable();
    }

    @Override
    public void onFailed(Status reason) {
        if (!finished) {
            close();
            handler.onFailed(reason);
        }
    }

    /** Gives up and closes the lane, unless it has been handed over. */
    void close() {
        if (!finished) {
            finish();
            lane.close();
        }
    }

    private void finish() {
        finished = true;
        handshake.close();
    }
}
