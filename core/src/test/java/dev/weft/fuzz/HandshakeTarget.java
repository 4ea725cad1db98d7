package dev.weft.fuzz;

import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.security.Records;
import dev.weft.testing.memory.BareSocket;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.World;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/**
 * A real worker, with a peer on a socket that edits its side of a TLS handshake at will. The worker is a secured server or
 * client, or an unsecured server. Nothing may throw or get in, a flood is cut short, and the connection always ends.
 */
public final class HandshakeTarget {
    /** More than a handshake may take, with all that the socket holds. */
    private static final int FLOOD_LENGTH = 96 * 1024;

    private enum Port {
        LISTENER,
        DATA_PORT,
        /** The worker connects to the peer. */
        OUTGOING
    }

    private final World world = World.virtual(1, Conditions.PLAIN);
    private final BareSocket socket = new BareSocket(world);
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    private final Input input;
    private final Defender.Defence defence;
    private final Defender defender;
    private final TlsPeer peer;
    private Endpoint endpoint;

    private HandshakeTarget(Input input) {
        this.input = input;
        Port port = input.choose(Port.values());
        defence = input.choose(Defender.Defence.values());
        defender = new Defender(world, world.newNode(), defence);
        peer = new TlsPeer(input.choose(Claimant.values()), port != Port.OUTGOING);
        switch (port) {
            case LISTENER -> socket.connect(defender.listen());
            case DATA_PORT -> {
                var _ = defender.worker.address();
                socket.connect(world.firstServer());
            }
            case OUTGOING -> endpoint = defender.worker.connect(socket.listen());
        }
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        var _ = play(bytes);
    }

    /** Returns whether the peer has got to read anything inside TLS. */
    static boolean play(byte[] bytes) {
        HandshakeTarget target = new HandshakeTarget(new Input(bytes));
        try (var _ = target.defender;
                var _ = target.socket) {
            target.run();
        }
        Check.that(target.world.openSockets() == 0, "no socket outlives its worker");
        return target.peer.plaintext.size() > 0;
    }

    private void run() {
        settle();
        peer.answer();
        while (input.hasMore()) {
            act(input.next() % 16);
            checkStranger();
        }
        settle();
        checkStranger();
        defender.passDeadline();
        settle();
        if (isStranger()) {
            Check.that(socket.hasEnded(), "a stranger's connection ends");
            Check.that(endpoint == null || !endpoint.status().equals(Status.IN_PROGRESS), "a connect ends");
            defender.checkEnginesReleased();
        }
    }

    private void act(int action) {
        switch (action) {
            case 0, 1, 2 -> {
                send(peer.takeAll());
                settle();
                peer.answer();
            }
            case 3 -> send(peer.take(input.next()));
            case 4 -> {
                // This leaves a step of the handshake under way.
                exchange();
                defender.worker.progress();
            }
            case 5 -> {
                switch (input.next() % 4) {
                    case 0 -> socket.shutdownOutput();
                    case 1 -> defender.passDeadline();
                    case 2 -> flood(TlsPeer.record(20 + input.next() % 4, filled(1 << (input.next() % 15))));
                    default -> flood(peer.takeAll());
                }
            }
            default -> peer.edit(input);
        }
    }

    private byte[] filled(int length) {
        byte[] body = new byte[length];
        Arrays.fill(body, (byte) input.next());
        return body;
    }

    private void flood(byte[] unit) {
        if (unit.length == 0 || sent.size() > FLOOD_LENGTH) {
            return;
        }
        ByteArrayOutputStream flood = new ByteArrayOutputStream();
        while (flood.size() < FLOOD_LENGTH) {
            flood.writeBytes(unit);
        }
        send(flood.toByteArray());
        settle();
        Check.that(!isStranger() || socket.hasEnded(), "a stranger's flood is cut short");
    }

    private void send(byte[] bytes) {
        sent.writeBytes(bytes);
        socket.send(bytes);
    }

    private void settle() {
        defender.settle(this::exchange);
    }

    private boolean exchange() {
        byte[] arrived = socket.exchange();
        peer.receive(arrived);
        return arrived.length > 0;
    }

    /** An unsecured worker is open to all, but must take no TLS for its own protocol. */
    private boolean isStranger() {
        return defence == Defender.Defence.NONE
                ? sent.size() >= 3 && Records.startsTls(sent.toByteArray())
                : !peer.mayBeAuthenticated();
    }

    private void checkStranger() {
        if (isStranger()) {
            defender.checkNothingGotIn(endpoint == null ? 0 : 1);
            Check.that(endpoint == null || !endpoint.status().isOk(), "no endpoint connects to a stranger");
            Check.that(peer.plaintext.size() == 0, "a stranger is sent nothing inside TLS");
        }
    }
}
