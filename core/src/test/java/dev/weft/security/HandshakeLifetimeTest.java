package dev.weft.security;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.WorkerThread;
import dev.weft.conformance.Poll;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A handshake can be given up in any state, and goes on while its worker sleeps. */
class HandshakeLifetimeTest extends Peers {
    /** What is closed. */
    enum Victim {
        ENDPOINT,
        CLIENT,
        LISTENER,
        SERVER
    }

    /** The hellos, the rest of each end's handshake, the greeting and the request. */
    private static final int RECORDS = 6;

    @ParameterizedTest
    @EnumSource
    void closingAfterAnyRecordFreesTheEngineAndTheSocket(Victim victim) throws IOException {
        for (int passed = 0; passed <= RECORDS; passed++) {
            Engines ofClient = new Engines(Identity.CLIENT.context());
            Engines ofServer = new Engines(Identity.SERVER.context());
            Worker client = worker(ofClient.config());
            Worker server = worker(ofServer.config());
            Listener listener = server.listen(ANY_PORT, requests::add);
            Relay relay = relayTo(listener.address());
            AtomicInteger left = new AtomicInteger(passed);
            Relay.Editor editor = (direction, record) -> {
                direction.silenced = left.getAndDecrement() <= 0;
                direction.pass(record);
            };
            relay.toServer.editor = editor;
            relay.toClient.editor = editor;
            Endpoint endpoint = client.connect(relay.address());
            until(() -> left.get() < 0 || !requests.isEmpty());
            // The peer learns nothing, so it cannot be what frees them.
            relays.clear();
            Set<String> before = sockets();

            close(victim, endpoint, client, listener, server);

            Engines engines = victim == Victim.ENDPOINT || victim == Victim.CLIENT ? ofClient : ofServer;
            until(() -> engines.areAllReleased() && !sockets().containsAll(before));
            running.forEach(Worker::close);
            running.clear();
            requests.clear();
            until(() -> ofClient.areAllReleased() && ofServer.areAllReleased());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ENDPOINT,LISTENER_TCP",
        "CLIENT,LISTENER_TCP",
        "LISTENER,LISTENER_TCP",
        "SERVER,LISTENER_TCP",
        "ENDPOINT,ADDRESS_TCP",
        "SERVER,ADDRESS_TCP",
        "ENDPOINT,ADDRESS_MAILBOX",
        "CLIENT,ADDRESS_MAILBOX",
        "SERVER,ADDRESS_MAILBOX"
    })
    void closingWhileAHelperThreadWorksFreesTheEngineAfterwards(Victim victim, Way way) {
        Engines ofClient = new Engines(Identity.CLIENT.context());
        Engines ofServer = new Engines(Identity.SERVER.context());
        Engines engines = victim == Victim.ENDPOINT || victim == Victim.CLIENT ? ofClient : ofServer;
        CountDownLatch gate = new CountDownLatch(1);
        AtomicReference<Thread> helper = new AtomicReference<>();
        engines.onNew = _ -> {
            helper.set(Thread.currentThread());
            StrangerTest.pass(gate);
        };
        Worker client = worker(ofClient.config(), way);
        Worker server = worker(ofServer.config(), way);
        Listener listener = way.listens ? server.listen(ANY_PORT, requests::add) : null;
        Endpoint endpoint = way.listens ? client.connect(listener.address()) : client.connect(server.address());
        try {
            until(() -> helper.get() != null);
            close(victim, endpoint, client, listener, server);
        } finally {
            gate.countDown();
        }

        until(() -> !engines.made.isEmpty() && ofClient.areAllReleased() && ofServer.areAllReleased());
        assertThat(helper.get().isDaemon()).isTrue();
        assertThat(requests).isEmpty();
    }

    private void close(Victim victim, Endpoint endpoint, Worker client, Listener listener, Worker server) {
        switch (victim) {
            case ENDPOINT -> endpoint.abort();
            case LISTENER -> listener.close();
            case CLIENT, SERVER -> {
                Worker worker = victim == Victim.CLIENT ? client : server;
                running.remove(worker);
                worker.close();
            }
        }
    }

    @Test
    @Tag("extended")
    void theHelperThreadsEndWhenIdle() throws InterruptedException {
        Engines engines = new Engines(Identity.SERVER.context());
        AtomicReference<Thread> helper = new AtomicReference<>();
        engines.onNew = _ -> helper.set(Thread.currentThread());
        connect(worker(engines.config()), worker(engines.config()), Way.LISTENER_TCP);

        assertThat(helper.get().join(PATIENCE.plusSeconds(10))).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "LISTENER_TCP,true",
        "LISTENER_TCP,false",
        "ADDRESS_TCP,true",
        "ADDRESS_MAILBOX,true",
        "ADDRESS_MAILBOX,false"
    })
    void aSleepingWorkerIsWokenByTheHelperAndByInputThatTlsHolds(Way way, boolean byDescriptor) {
        Config config = SECURED.with("UCX_TLS", way.transports)
                .with("WEFT_CONNECT_TIMEOUT", "1000s")
                .with("WEFT_PEER_TIMEOUT", "1000s");
        Worker sleeper = worker(config.with("UCX_TCP_RX_SEG_SIZE", "8k"));
        WorkerThread peer = own(WorkerThread.start(own(Context.open(config)).newWorker()));
        InetSocketAddress listener = way.listens ? listen(sleeper) : null;
        WorkerAddress address = sleeper.address();
        Endpoint endpoint = peer.call(worker -> way.listens ? worker.connect(listener) : worker.connect(address));

        // Each burst ends in silence, at another place in a record and in the reader's buffer.
        SplittableRandom random = new SplittableRandom(1);
        for (int burst = 0; burst < 40; burst++) {
            MemorySegment sent = pattern(random.nextInt(1, 40_000), burst);
            int count = random.nextInt(1, 8);
            peer.call(_ -> IntStream.range(0, count)
                    .mapToObj(_ -> endpoint.send(sent, 1))
                    .toList());
            for (int message = 0; message < count; message++) {
                MemorySegment buffer = blank(sent.byteSize());
                Request receive = sleeper.receive(buffer, 1);
                if (byDescriptor) {
                    pollUntil(sleeper, receive);
                }
                receive.await(PATIENCE);
                assertBytes(buffer, sent);
            }
        }
    }

    private static void pollUntil(Worker worker, Request request) {
        while (!request.isDone()) {
            if (worker.progress() == 0 && !request.isDone() && worker.arm()) {
                assertThat(Poll.isReadable(worker.descriptor(), PATIENCE))
                        .as("woken")
                        .isTrue();
            }
        }
    }
}
