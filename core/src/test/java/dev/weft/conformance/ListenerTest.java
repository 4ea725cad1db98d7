package dev.weft.conformance;

import static dev.weft.conformance.Setup.Way.LISTENER;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

class ListenerTest extends Rig {
    private final List<ConnectionRequest> requests = new ArrayList<>();

    @Conformance(by = LISTENER)
    void portZeroPicksAPortAndBothEndsKnowBothAddresses() {
        Listener listener = listen(receiver);
        assertThat(listener.address().getPort()).isPositive();
        assertThat(listener.address().getAddress()).isEqualTo(setup.anyPort().getAddress());

        Endpoint client = own(sender.connect(listener.address()));
        assertThat(client.status()).isEqualTo(Status.IN_PROGRESS);
        assertThat(client.lanes()).isEmpty();
        ConnectionRequest request = nextRequest();
        Endpoint server = own(receiver.accept(request));
        succeed(client.flush(), server.flush());

        assertThat(List.of(client.status(), server.status())).containsOnly(Status.OK);
        assertThat(request.clientId()).isZero();
        assertThat(client.localAddress()).contains(request.remoteAddress());
        assertThat(server.remoteAddress()).contains(request.remoteAddress());
        assertThat(client.remoteAddress()).contains(listener.address());
        assertThat(server.localAddress()).contains(listener.address());
    }

    @Conformance(by = LISTENER)
    void operationsMadeBeforeTheAnswerGoOutInOrderAfterIt() {
        Endpoint client = own(sender.connect(listen(receiver).address()));
        List<Request> sends = List.of(client.send(word(1), 7), client.send(word(2), 7), client.flush());
        ConnectionRequest request = nextRequest();
        settle();
        assertThat(sends).noneMatch(Request::isDone);
        assertThat(client.pendingBytes()).isEqualTo(2 * Long.BYTES);

        own(receiver.accept(request));
        succeed(sends);
        for (long expected = 1; expected <= 2; expected++) {
            MemorySegment buffer = word(0);
            succeed(receiver.receive(buffer, 7));
            assertThat(wordIn(buffer)).isEqualTo(expected);
        }
    }

    @Conformance(by = LISTENER)
    void theHandlerMayAcceptAndSendFirst() {
        Listener listener = receiver.listen(
                setup.anyPort(), request -> own(receiver.accept(request)).send(word(42), 7));
        own(sender.connect(listener.address()));
        MemorySegment buffer = word(0);
        succeed(sender.receive(buffer, 7));
        assertThat(wordIn(buffer)).isEqualTo(42);
    }

    @Conformance(by = LISTENER, apart = true)
    void anotherThreadMayAcceptOnAnotherWorker() {
        Worker other = newWorker(receiverContext);
        Endpoint client = own(sender.connect(listen(receiver).address()));
        ConnectionRequest request = nextRequest();
        own(CompletableFuture.supplyAsync(() -> other.accept(request)).join());
        close(receiver);

        MemorySegment buffer = word(0);
        succeed(client.send(word(42), 7), other.receive(buffer, 7));
        assertThat(wordIn(buffer)).isEqualTo(42);
        assertThat(client.lanes()).contains(setup.lane());
    }

    @Conformance(by = LISTENER)
    void eachClientGetsItsOwnEndpointWithoutMatching_E1() {
        Listener listener = listen(receiver);
        Map<InetSocketAddress, Endpoint> servers = new HashMap<>();
        List<Endpoint> clients = new ArrayList<>();
        for (int index = 0; index < 5; index++) {
            clients.add(own(sender.connect(listener.address())));
            clients.getLast().stream().send(word(index));
        }
        until(() -> requests.size() == clients.size());
        requests.reversed().forEach(request -> servers.put(request.remoteAddress(), own(receiver.accept(request))));

        for (int index = 0; index < clients.size(); index++) {
            Endpoint client = clients.get(index);
            succeed(client.flush());
            MemorySegment buffer = word(-1);
            succeed(servers.get(client.localAddress().orElseThrow()).stream().receiveFully(buffer));
            assertThat(wordIn(buffer)).isEqualTo(index);
        }
    }

    @Conformance(by = LISTENER)
    void rejectionFailsTheClientAndItsOperations() {
        Endpoint client = own(sender.connect(listen(receiver).address()));
        List<Status> failures = new ArrayList<>();
        client.onDisconnect(failures::add);
        Request send = client.send(word(1), 7);
        ConnectionRequest request = nextRequest();
        CompletableFuture.runAsync(request::reject).join();
        request.reject();

        expect(send, Status.REJECTED);
        expect(client.flush(), Status.REJECTED);
        settle();
        assertThat(failures).containsExactly(Status.REJECTED);
    }

    @Conformance(by = LISTENER)
    void aRequestIsAnsweredOnlyOnce() {
        Endpoint client = own(sender.connect(listen(receiver).address()));
        ConnectionRequest request = nextRequest();
        Endpoint server = own(receiver.accept(request));
        request.reject();
        assertThatIllegalStateException().isThrownBy(() -> receiver.accept(request));
        succeed(client.flush(), server.flush());
    }

    @Conformance(by = LISTENER)
    void closingRejectsPendingRequestsAndKeepsAcceptedEndpoints() {
        Listener listener = listen(receiver);
        Endpoint accepted = own(sender.connect(listener.address()));
        own(receiver.accept(nextRequest()));
        Endpoint waiting = own(sender.connect(listener.address()));
        nextRequest();
        listener.close();
        listener.close();

        expect(waiting.flush(), Status.REJECTED);
        succeed(accepted.send(word(1), 7), receiver.receive(word(0), 7));
        expect(own(sender.connect(listener.address())).flush(), Status.CONNECTION_REFUSED);
    }

    @Conformance(by = LISTENER)
    void aTakenPortIsBusy() {
        InetSocketAddress taken = listen(receiver).address();
        assertThatExceptionOfType(WeftException.class)
                .isThrownBy(() -> sender.listen(taken, requests::add))
                .withMessageContaining(Integer.toString(taken.getPort()))
                .extracting(WeftException::status)
                .isEqualTo(Status.BUSY);
    }

    @Conformance(by = LISTENER, apart = true)
    void anUnansweredRequestIsRejectedInTime() {
        Worker impatient = newWorker(newContext("WEFT_CONNECT_TIMEOUT=20ms"));
        // The same timeout covers a client that is slow to send its request. Such a client is disconnected rather than
        // rejected.
        until(() -> {
            Request connected = own(sender.connect(listen(impatient).address())).flush();
            until(connected::isDone);
            assertThat(connected.status().isOk()).isFalse();
            assertThat(requests.isEmpty() || connected.status().equals(Status.REJECTED))
                    .isTrue();
            return !requests.isEmpty();
        });
    }

    @Conformance(by = LISTENER, apart = true)
    void aClientGivesUpOnASilentServer_M4() {
        Worker impatient = newWorker(newContext("WEFT_CONNECT_TIMEOUT=20ms"));
        Listener listener = listen(receiver);
        pause(receiver);
        Status status = expect(own(impatient.connect(listener.address())).flush(), Status.TIMED_OUT)
                .status();
        assertThat(status.detail()).contains("WEFT_CONNECT_TIMEOUT");
    }

    @Conformance(by = LISTENER)
    void acceptingAClientThatHasGoneFailsTheEndpoint() {
        Endpoint client = sender.connect(listen(receiver).address());
        ConnectionRequest request = nextRequest();
        client.abort();
        settle();
        expect(own(receiver.accept(request)).stream().receive(word(0)), Status.CONNECTION_RESET);
    }

    private Listener listen(Worker worker) {
        return worker.listen(setup.anyPort(), requests::add);
    }

    private ConnectionRequest nextRequest() {
        until(() -> !requests.isEmpty());
        return requests.removeFirst();
    }
}
