package dev.weft.internal.transport.outofband;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of a lane's out-of-band connection; see {@link OutOfBandConnector}. The reply to a {@link Hello} is another,
 * or a refusal: a message with an error status, and the reason as text.
 */
final class OutOfBandConnection implements ControlConnection.Events {
    static final Status TIMED_OUT =
            Status.UNREACHABLE.withDetail("its host did not accept the out-of-band connection in time");
    private static final Status UNEXPECTED =
            Status.PROTOCOL_ERROR.withDetail("the peer sent an unexpected message on the out-of-band connection");

    private enum State {
        /** The accepting end waits for the peer's hello. */
        AWAITING_HELLO,
        /** The connecting end sends its hello, and waits for the peer's or for a refusal. */
        AWAITING_REPLY,
        /** Further messages are the lanes' own. The connection stays open so that its end can be noticed. */
        EXCHANGED
    }

    private final OutOfBandConnector connector;
    private final ControlConnection socket;
    private final long uuid;
    private final EventLoop.Timer timeout;

    /** The accepting end has none until the peer's hello has arrived. */
    private @Nullable PairedLane lane;

    private State state;

    /** The device that the connecting end has chosen. */
    private byte[] chosenDevice = PairedLaneFactory.ANY_DEVICE;

    private OutOfBandConnection(
            OutOfBandConnector connector,
            ControlConnection socket,
            long uuid,
            State state,
            long timeoutNanos,
            Runnable whenUnreached) {
        this.state = state;
        this.connector = connector;
        this.socket = socket;
        this.uuid = uuid;
        timeout = connector.loop.schedule(timeoutNanos, () -> {
            whenUnreached.run();
            onClosed(TIMED_OUT);
        });
        socket.bind(this);
    }

    static PairedLane connect(
            OutOfBandConnector connector, long uuid, OutOfBandAddress address, Runnable whenUnreached) {
        ControlConnection socket = connector.connectionManager.connect(address.socket());
        OutOfBandConnection connection = new OutOfBandConnection(
                connector, socket, uuid, State.AWAITING_REPLY, connector.probeTimeoutNanos, whenUnreached);
        connection.chosenDevice = address.device().device();
        try {
            return connection.attach(connector.laneFactory.pair(address.device(), PairedLaneFactory.ANY_DEVICE));
        } catch (WeftException failed) {
            connection.close();
            throw failed;
        }
    }

    static void accept(OutOfBandConnector connector, ControlConnection socket) {
        new OutOfBandConnection(
                connector, socket, connector.host.uuid(), State.AWAITING_HELLO, connector.helloTimeoutNanos, () -> {});
    }

    /**
     * The peer's kernel has accepted. The timeout ends here, because a busy worker is no reason to choose another
     * route.
     */
    @Override
    public void onReached() {
        timeout.cancel();
    }

    @Override
    public void onConnected() {

        socket.send(0, Hello.pack(uuid, Objects.requireNonNull(lane), chosenDevice));
    }

    @Override
    public void onMessage(int status, byte[] data) {
        State before = state;
        state = State.EXCHANGED;
        switch (before) {
            case AWAITING_HELLO -> {
                if (status == 0) {
                    onHello(data);
                } else {
                    onClosed(UNEXPECTED);
                }
            }
            case AWAITING_REPLY -> {
                if (status == 0) {
                    onReply(Objects.requireNonNull(lane), data);
                } else {
                    onClosed(Status.UNREACHABLE.withDetail(
                            "the peer says: " + new String(data, StandardCharsets.UTF_8)));
                }
            }
            case EXCHANGED -> {
                if (status == 0 && lane != null) {
                    lane.onOutOfBand(data);
                } else {
                    onClosed(UNEXPECTED);
                }
            }
        }
    }

    private void onHello(byte[] data) {
        try {
            Hello hello = Hello.parse(data, uuid);
            PairedLane accepted = connector.laneFactory.pair(hello.device(), hello.chosenDevice());
            try {
                accepted.connect(hello.device(), hello.endpoint());
            } catch (WeftException failed) {
                accepted.close();
                throw failed;
            }
            timeout.cancel();
            socket.send(0, Hello.pack(uuid, accepted, PairedLaneFactory.ANY_DEVICE));
            connector.host.acceptor().accept(attach(accepted));
        } catch (WeftException refused) {
            socket.send(Status.UNREACHABLE.code(), refused.status().detail().getBytes(StandardCharsets.UTF_8));
        }
    }

    private void onReply(PairedLane connecting, byte[] data) {
        try {
            Hello hello = Hello.parse(data, uuid);
            connecting.connect(hello.device(), hello.endpoint());
            connecting.probe(connector.probeTimeoutNanos);
        } catch (WeftException failed) {
            onClosed(failed.status());
        }
    }

    @Override
    public void onClosed(Status reason) {
        close();
        if (lane != null) {
            lane.end(reason);
        }
    }

    private PairedLane attach(PairedLane paired) {
        lane = paired;
        paired.whenFreed(this::close);
        paired.useOutOfBand(message -> socket.send(0, message));
        return paired;
    }

    private void close() {
        timeout.cancel();
        socket.close();
    }
}
