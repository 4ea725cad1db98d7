package dev.weft.fuzz;

import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.WorkerAddress;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.security.Token;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.FrameId;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A secured worker, with a peer on a lane that has no TLS of its own. The peer edits its side of the handshake, sends any other
 * frames, and asks to join a listener's session. Unless it has the secret or that session's token, nothing may get in.
 */
public final class LaneTarget {
    private static final int LONGEST_FRAME = 4096;

    private enum Start {
        ACCEPTING,
        /** As above, while a listener's client is expected on some lane. */
        EXPECTING_CLIENT,
        CONNECTING
    }

    private final ScriptedFabric fabric = new ScriptedFabric();
    private final Input input;
    private final Defender defender;
    private final TlsPeer peer;
    private final ScriptedLane lane;
    private AcceptedClient client;
    private Endpoint endpoint;
    private boolean hasShownToken;

    private LaneTarget(Input input) {
        this.input = input;
        Start start = input.choose(Start.values());
        Defender.Defence defence = input.next() % 2 == 0 ? Defender.Defence.SETTING : Defender.Defence.ENGINES;
        defender = new Defender(fabric.world, fabric, defence);
        peer = new TlsPeer(input.choose(Claimant.values()), start != Start.CONNECTING);
        if (start == Start.EXPECTING_CLIENT) {
            client = new AcceptedClient(fabric.world, defender);
            endpoint = client.endpoint;
        }
        if (start == Start.CONNECTING) {
            lane = fabric.outbound;
            endpoint =
                    defender.worker.connect(WorkerAddress.of(AddressFormat.packWorker(AcceptedClient.address(null))));
        } else {
            lane = fabric.inbound;
            fabric.openLane();
        }
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        var _ = play(bytes);
    }

    /** Returns whether the peer has been sent a frame of the wire-up. */
    static boolean play(byte[] bytes) {
        LaneTarget target = new LaneTarget(new Input(bytes));
        try (var _ = target.defender) {
            target.run();
        }
        return target.lane.sentIds.contains(FrameId.WIREUP);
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
            Check.that(lane.isClosed(), "a stranger's lane ends");
            Check.that(endpoint == null || !endpoint.status().equals(Status.IN_PROGRESS), "a connect ends");
            defender.checkEnginesReleased();
        }
    }

    private void act(int action) {
        switch (action) {
            case 0, 1, 2 -> {
                for (byte[] part = peer.take(LONGEST_FRAME); part.length > 0; part = peer.take(LONGEST_FRAME)) {
                    lane.deliver(FrameId.HANDSHAKE, part, false);
                }
                settle();
                peer.answer();
            }
            case 3 -> lane.deliver(FrameId.HANDSHAKE, peer.take(input.next()), true);
            case 4 -> defender.worker.progress();
            case 5 -> {
                switch (input.next() % 4) {
                    case 0 -> lane.hangUp();
                    case 1 -> defender.passDeadline();
                    default -> lane.toggleRoom();
                }
            }
            case 6, 7 -> {
                int frameId = input.next();
                lane.deliver(frameId & 0x7F, input.bytes(input.next()), frameId >= 0x80);
            }
            case 8, 9, 10 -> lane.deliver(FrameId.WIREUP, request(), false);
            default -> peer.edit(input);
        }
    }

    /** Returns a request for the listener's session, with no token, its token or one that is a bit off; and then edited. */
    private byte[] request() {
        Token right = client == null ? new Token(0, 0) : client.token;
        int choice = input.next();
        long bit = 1L << (choice >> 2);
        Token shown = switch (choice % 4) {
            case 0 -> null;
            case 1 -> right;
            case 2 -> new Token(right.high() ^ bit, right.low());
            default -> new Token(right.high(), right.low() ^ bit);
        };
        byte[] body = AcceptedClient.request(client == null ? 0 : client.serverId, shown);
        for (int edits = input.next() % 8; edits > 0; edits--) {
            int place = input.next() % (body.length + 1);
            int lengths = input.next();
            body = TlsPeer.splice(body, place, lengths >> 4, input.bytes(lengths & 15));
        }
        // An edit may have put the token right again, or spoilt it.
        for (int start = 0; client != null && start + Token.LENGTH <= body.length; start++) {
            hasShownToken |= right.equals(Token.read(
                    ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN).position(start)));
        }
        return body;
    }

    private void settle() {
        defender.settle(() -> lane.passHandshakeTo(peer));
    }

    private boolean isStranger() {
        return !peer.mayBeAuthenticated() && !hasShownToken;
    }

    private void checkStranger() {
        if (client != null && !hasShownToken) {
            Check.that(!endpoint.status().isOk(), "only its token joins a lane to a listener's session");
        }
        if (isStranger()) {
            defender.checkNothingGotIn(endpoint == null ? 0 : 1);
            Check.that(endpoint == null || !endpoint.status().isOk(), "no endpoint connects to a stranger");
            Check.that(
                    lane.sentIds.stream().allMatch(id -> id == FrameId.HANDSHAKE), "a stranger is sent no other frame");
            Check.that(peer.plaintext.size() == 0, "a stranger is sent nothing inside TLS");
        }
    }
}
