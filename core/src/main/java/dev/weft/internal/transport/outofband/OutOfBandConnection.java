package dev.weft.internal.transport.outofband;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.PairedLane;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One end of one call. A refusal is a message with a status, and its reason as text. */
final class OutOfBandConnection implements ControlConnection.Events {
    private static final Status SILENT = Status.UNREACHABLE.withDetail("its host did not take the call in time");

    private final OutOfBandConnector lifelines;
    private final ControlConnection call;
    private final long uuid;
    private final EventLoop.Timer deadline;

    /** The acceptor has none until it has been greeted. */
    private @Nullable PairedLane lane;

    private boolean greeted;

    private OutOfBandConnection(OutOfBandConnector lifelines, ControlConnection call, long uuid, long patienceNanos) {
        this.lifelines = lifelines;
        this.call = call;
        this.uuid = uuid;
        deadline = lifelines.loop.schedule(patienceNanos, () -> onClosed(SILENT));
        call.bind(this);
    }

    static PairedLane connect(OutOfBandConnector lifelines, long uuid, OutOfBandAddress plate) {
        ControlConnection call = lifelines.connectionManager.connect(plate.socket());
        OutOfBandConnection lifeline = new OutOfBandConnection(lifelines, call, uuid, lifelines.probeNanos);
        try {
            return lifeline.hold(lifelines.pairer.pair(plate.device()));
        } catch (WeftException failed) {
            lifeline.hangUp();
            throw failed;
        }
    }

    static void accept(OutOfBandConnector lifelines, ControlConnection call) {
        new OutOfBandConnection(lifelines, call, lifelines.host.uuid(), lifelines.greetingNanos);
    }

    /** The peer's kernel has answered. Its worker may take any time, which is no reason to choose another route. */
    @Override
    public void onConnected() {
        deadline.cancel();
        call.send(0, Hello.pack(uuid, Objects.requireNonNull(lane)));
    }

    @Override
    public void onMessage(int status, byte[] data) {
        PairedLane dialled = lane;
        if (greeted || (status != 0 && dialled == null)) {
            onClosed(Status.PROTOCOL_ERROR.withDetail("the peer sent a message out of turn on the lane's call"));
            return;
        }
        greeted = true;
        if (status != 0) {
            onClosed(Status.UNREACHABLE.withDetail("the peer says: " + new String(data, StandardCharsets.UTF_8)));
        } else if (dialled == null) {
            answer(data);
        } else {
            complete(dialled, data);
        }
    }

    private void answer(byte[] data) {
        try {
            Hello greeting = Hello.parse(data, uuid);
            PairedLane accepted = lifelines.pairer.pair(greeting.device());
            try {
                accepted.connect(greeting.device(), greeting.endpoint());
            } catch (WeftException failed) {
                accepted.close();
                throw failed;
            }
            deadline.cancel();
            call.send(0, Hello.pack(uuid, accepted));
            lifelines.host.acceptor().accept(hold(accepted));
        } catch (WeftException refused) {
            call.send(Status.UNREACHABLE.code(), refused.status().detail().getBytes(StandardCharsets.UTF_8));
        }
    }

    private void complete(PairedLane dialled, byte[] data) {
        try {
            Hello greeting = Hello.parse(data, uuid);
            dialled.connect(greeting.device(), greeting.endpoint());
            dialled.probe(lifelines.probeNanos);
        } catch (WeftException failed) {
            onClosed(failed.status());
        }
    }

    @Override
    public void onClosed(Status reason) {
        hangUp();
        if (lane != null) {
            lane.end(reason);
        }
    }

    private PairedLane hold(PairedLane paired) {
        lane = paired;
        paired.whenFreed(this::hangUp);
        return paired;
    }

    private void hangUp() {
        deadline.cancel();
        call.close();
    }
}
