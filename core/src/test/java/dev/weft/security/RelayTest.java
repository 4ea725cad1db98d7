package dev.weft.security;

import static dev.weft.testing.Payloads.assertBlank;
import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What someone between two peers can read, and can do. */
class RelayTest extends Peers {
    private static final String TAMPERING = "(?s).*(changed|replayed|reflected).*";
    private static final String TRUNCATION = "(?s).*(truncated|during the TLS handshake).*";
    private static final int MESSAGES = 3;

    private Relay relay;

    private Endpoint startThroughRelay(Worker client, Worker server, Way way) throws IOException {
        relay = relayTo(way.listens ? listen(server) : dataPortOf(server));
        return way.listens ? client.connect(relay.address()) : client.connect(addressThrough(relay, server));
    }

    @ParameterizedTest
    @CsvSource({
        "none,LISTENER_TCP",
        "none,ADDRESS_TCP",
        "secret,LISTENER_TCP",
        "secret,ADDRESS_TCP",
        "certificates,LISTENER_TCP"
    })
    void payloadsTagsAndKeysAreReadableOnlyWithoutSecurity(String security, Way way) throws IOException {
        Config config = switch (security) {
            case "none" -> PLAIN;
            case "secret" -> SECURED;
            default -> with(Identity.SERVER.context());
        };
        Context context = own(Context.open(config));
        Worker server = worker(context);
        Worker client = worker(config);
        Endpoint endpoint = startThroughRelay(client, server, way);
        relay.toServer.editor = null;
        relay.toClient.editor = null;
        Pair pair = complete(client, endpoint, server, way);

        long tag = 0x7A6B5C4D3E2F1A0BL;
        List<MemorySegment> confidential = new ArrayList<>(List.of(word(tag)));
        for (int length : List.of(16, 50_000, 400_000)) {
            MemorySegment up = pattern(length, length);
            MemorySegment down = pattern(length, -length);
            succeed(endpoint.send(up, tag), server.receive(blank(length), tag));
            succeed(pair.toClient().send(down, tag), client.receive(blank(length), tag));
            confidential.addAll(List.of(up.asSlice(length - 16), down.asSlice(0, 16)));
        }
        Region region = context.allocate(64, Access.READ_WRITE);
        MemorySegment key = MemorySegment.ofArray(region.key());
        succeed(pair.toClient().send(key, 1), client.receive(blank(key.byteSize()), 1));
        succeed(endpoint.remoteRegion(region.key()).put(pattern(64, 5), 0), endpoint.flush());
        confidential.addAll(List.of(key, word(region.address()), pattern(64, 5)));

        String wire = relay.toServer.seen.toString(StandardCharsets.ISO_8859_1)
                + relay.toClient.seen.toString(StandardCharsets.ISO_8859_1);
        assertThat(wire.length()).isGreaterThan(900_000);
        assertThat(confidential)
                .map(bytes ->
                        wire.contains(new String(bytes.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.ISO_8859_1)))
                .containsOnly(!config.isSecured());
        assertThat(wire.contains(SECRET)).isFalse();
    }

    static Stream<Arguments> damageInMidStream() {
        return Stream.of(Damage.values())
                .flatMap(damage -> Stream.of(Way.LISTENER_TCP, Way.ADDRESS_TCP)
                        .flatMap(way -> Stream.of(Arguments.of(damage, way, true), Arguments.of(damage, way, false))));
    }

    @ParameterizedTest
    @MethodSource
    void damageInMidStream(Damage damage, Way way, boolean towardsServer) throws IOException {
        Worker client = worker(SECURED);
        Worker server = worker(SECURED);
        Pair pair = complete(client, startThroughRelay(client, server, way), server, way);
        Pair bystander = connect(client, server, Way.LISTENER_TCP);
        Pair path = towardsServer ? pair : pair.reversed();
        Relay.Direction direction = towardsServer ? relay.toServer : relay.toClient;
        Endpoint sender = path.toServer();

        direction.editor = damage.at(direction.records);
        for (int message = 0; message < MESSAGES; message++) {
            int before = direction.records;
            sender.send(pattern(200, message), 7);
            until(() -> direction.records > before || !sender.status().isOk());
        }
        Request posted = path.server().receive(blank(8), 8);
        fail(sender.sendSync(word(1), 8), sender.flush(), sender.close());
        until(() -> !path.toClient().status().isOk());

        Status status = path.toClient().status();
        assertThat(status).isEqualTo(damage.cuts() ? Status.CONNECTION_RESET : Status.AUTHENTICATION_FAILED);
        assertThat(status.detail()).matches(damage.cuts() ? TRUNCATION : TAMPERING);
        assertThat(posted.status()).isNotEqualTo(Status.OK);
        if (damage == Damage.REPLAYED) {
            MemorySegment first = blank(200);
            succeed(path.server().receive(first, 7));
            assertBytes(first, pattern(200, 0));
        }
        assertThat(path.server().claim(0, Worker.MASK_ANY)).isNull();
        assertThat(path.client().claim(0, Worker.MASK_ANY)).isNull();
        exchange(bystander.toServer(), server);
        exchange(bystander.toClient(), client);
    }

    @ParameterizedTest
    @EnumSource(names = {"CHANGED", "REPLAYED", "REORDERED", "DROPPED", "CUT_BEFORE"})
    void damageInsideALongMessageFailsItsReceiveAndWritesNothingFalse(Damage damage) throws IOException {
        Worker client = worker(SECURED);
        Worker server = worker(SECURED);
        Endpoint sender = startThroughRelay(client, server, Way.LISTENER_TCP);
        complete(client, sender, server, Way.LISTENER_TCP);
        relay.toServer.editor = damage.at(relay.toServer.records + 20);
        MemorySegment sent = pattern(1 << 20, 1);
        MemorySegment buffer = blank(1 << 20);

        Request receive = server.receive(buffer, 1);
        sender.send(sent, 1);
        fail(receive, sender.close());

        long good = buffer.mismatch(sent);
        assertThat(good).isBetween(100_000L, 400_000L);
        assertBlank(buffer.asSlice(good));
    }

    /** Each end sends a hello, the rest of its handshake, and then its first record of data. */
    static Stream<Arguments> damageInTheHandshake() {
        List<Arguments> cases = new ArrayList<>();
        for (Damage damage : Damage.values()) {
            for (int record = 0; record < 3; record++) {
                for (boolean towardsServer : List.of(true, false)) {
                    // Both ends only wait if a record is missing and none follows it.
                    boolean followed = record == 0 && !towardsServer;
                    boolean waits = (damage == Damage.DROPPED || damage == Damage.REORDERED) && !followed;
                    if (!waits && !(damage == Damage.SHORTENED && record == 0 && towardsServer)) {
                        cases.add(Arguments.of(
                                damage,
                                record,
                                towardsServer,
                                cases.size() % 3 == 0 ? Way.ADDRESS_TCP : Way.LISTENER_TCP));
                    }
                }
            }
        }
        return cases.stream();
    }

    @ParameterizedTest
    @MethodSource
    void damageInTheHandshake(Damage damage, int record, boolean towardsServer, Way way) throws IOException {
        Worker client = worker(SECURED);
        Worker server = worker(SECURED.with("UCX_LOG_LEVEL", "debug"));
        Endpoint endpoint = startThroughRelay(client, server, way);
        (towardsServer ? relay.toServer : relay.toClient).editor = damage.at(record);

        Status status = refusalOf(endpoint, server);

        if (record < 2 && damage != Damage.REPLAYED) {
            assertThat(requests).isEmpty();
        }
        // Only the end that gets the damage can know what it was.
        until(() -> Stream.of(
                        Stream.of(status.detail()),
                        log.messages().stream(),
                        accepted.stream().map(other -> other.status().detail()))
                .flatMap(messages -> messages)
                .anyMatch(message -> message.matches(damage.cuts() ? TRUNCATION : TAMPERING)));
        connect(client, server, Way.LISTENER_TCP);
    }

    @Test
    void aRecordedSessionIsRefusedByEitherEnd() throws IOException {
        Worker client = worker(SECURED);
        Worker server = worker(SECURED);
        InetSocketAddress listener = listen(server);
        Relay recorder = relayTo(listener);
        complete(client, client.connect(recorder.address()), server, Way.LISTENER_TCP);

        SocketChannel replayer = stranger(2, listener);
        replayer.write(ByteBuffer.wrap(recorder.toServer.seen.toByteArray()));
        until(() -> isClosed(replayer));
        assertThat(logged("127.0.0.2")).matches(TAMPERING);
        assertThat(requests).hasSize(1);

        Relay falseServer = relayTo(listener);
        falseServer.toServer.editor = (direction, _) -> direction.back.pass(recorder.toClient.seen.toByteArray());
        Status status = refusalOf(client.connect(falseServer.address()), server);
        assertThat(status).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(status.detail()).matches(TAMPERING);
        assertThat(client.claim(0, Worker.MASK_ANY)).isNull();
        assertThat(server.claim(0, Worker.MASK_ANY)).isNull();
    }

    @ParameterizedTest
    @EnumSource(names = {"LISTENER_TCP", "ADDRESS_TCP"})
    void aConnectionThatIsTurnedBackOnItsOwnWorkerFails(Way way) throws IOException {
        Worker worker = worker(SECURED);
        Relay mirror = relayTo(way.listens ? listen(worker) : dataPortOf(worker));
        Endpoint endpoint = way.listens
                ? worker.connect(mirror.address())
                : worker.connect(addressThrough(mirror, worker(SECURED)));

        Status status = refusalOf(endpoint, worker);

        assertThat(status).isEqualTo(Status.AUTHENTICATION_FAILED);
        assertThat(status.detail()).contains("reflected back to this very worker");
        assertThat(requests).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aWorkerCanConnectToItself(Way way) {
        Worker worker = worker(SECURED, way);
        exchange(startConnecting(worker, worker, way), worker);
    }

    @Test
    void aCloseRightAfterTheHandshakeIsNotTakenForAnAttack() throws IOException {
        Worker server = worker(SECURED);
        Listener listener = server.listen(ANY_PORT, requests::add);
        relay = relayTo(listener.address());
        ByteArrayOutputStream held = new ByteArrayOutputStream();
        relay.toClient.editor = (direction, record) -> {
            if (direction.records < 2) {
                direction.pass(record);
            } else {
                held.writeBytes(record);
            }
        };
        Endpoint endpoint = worker(SECURED).connect(relay.address());
        until(() -> relay.toClient.records == 3);
        running.remove(server);
        relays.clear();
        listener.close();
        relay.toClient.editor = (direction, alert) -> {
            held.writeBytes(alert);
            direction.pass(held.toByteArray());
        };
        relays.add(relay);

        assertThat(refusalOf(endpoint, server)).isEqualTo(Status.CONNECTION_RESET);
    }
}
