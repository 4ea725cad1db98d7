package dev.weft.fuzz;

import dev.weft.Endpoint;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.security.Token;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import dev.weft.testing.memory.BareSocket;
import dev.weft.testing.memory.World;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** A scripted client with the secret, which a listener has accepted. The server now waits for it to choose a lane. */
final class AcceptedClient {
    private static final long UUID = 7;
    private static final long ENDPOINT_ID = 77;
    private static final int TOKEN_OFFSET = 11;
    private static final int CONTROL_HEADER_LENGTH = 16;

    /** The server's end. */
    final Endpoint endpoint;

    final long serverId;
    final Token token;

    private final TlsPeer peer = new TlsPeer(Claimant.GENUINE, true);
    private final BareSocket socket;

    AcceptedClient(World world, Defender server) {
        socket = new BareSocket(world);
        socket.connect(server.listen());
        server.settle(this::exchange);
        token = Token.read(takePlaintext().position(TOKEN_OFFSET));

        byte[] request = new ControlMessage(ENDPOINT_ID, 1, 0, address(null)).toBytes();
        peer.encrypt(ByteBuffer.allocate(CONTROL_HEADER_LENGTH + request.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(request.length)
                .put(CONTROL_HEADER_LENGTH, request)
                .array());
        server.settle(this::exchange);
        endpoint = server.worker.accept(server.requests.removeFirst());
        server.settle(this::exchange);
        serverId = takePlaintext().getLong(CONTROL_HEADER_LENGTH);
    }

    static Address address(Token shown) {
        return address(UUID, shown);
    }

    static Address address(long uuid, Token shown) {
        return new Address(uuid, 0, List.of(), new WeftEntry(uuid, 8192, false, Feature.ALL, 0, true, false, shown));
    }

    /** Returns the body of a WIREUP frame that asks to join a session. */
    static byte[] request(long receiverId, Token shown) {
        return new WireupMessage(
                        WireupMessage.REQUEST, 0, WireupMessage.NO_SEQUENCE, ENDPOINT_ID, receiverId, address(shown))
                .toBytes();
    }

    private boolean exchange() {
        peer.answer();
        byte[] leaving = peer.takeAll();
        socket.send(leaving);
        byte[] arrived = socket.exchange();
        peer.receive(arrived);
        return leaving.length + arrived.length > 0;
    }

    private ByteBuffer takePlaintext() {
        ByteBuffer bytes = ByteBuffer.wrap(peer.plaintext.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        peer.plaintext.reset();
        return bytes;
    }
}
