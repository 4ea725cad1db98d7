package dev.weft.conformance;

import static dev.weft.conformance.Setup.Way.ADDRESS;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

class EndpointMatchingTest extends Rig {
    private static final EndpointOptions NO_LOOPBACK = EndpointOptions.DEFAULT.withLoopback(false);

    @Conformance(by = ADDRESS, apart = true)
    void theNthEndpointPairsWithTheNthWhoeverGoesFirst_E1() {
        Endpoint first = connectByAddress(sender, receiver);
        succeed(first.flush());
        List<Endpoint> answers = List.of(
                connectByAddress(receiver, sender),
                connectByAddress(receiver, sender),
                connectByAddress(receiver, sender));
        succeed(answers.stream().map(Endpoint::flush).toList());
        Endpoint second = connectByAddress(sender, receiver);
        Endpoint third = connectByAddress(sender, receiver);

        assertPaired(third, answers.get(2));
        assertPaired(first, answers.get(0));
        assertPaired(second, answers.get(1));
        assertThat(first.localAddress()).isEmpty();
        assertThat(first.remoteAddress()).isEmpty();
    }

    @Conformance(by = ADDRESS, apart = true)
    void eachPeerHasItsOwnNumbers_E1() {
        Worker third = newWorker(newContext());
        Endpoint toThird = connectByAddress(sender, third);
        assertPaired(connectByAddress(sender, receiver), connectByAddress(receiver, sender));
        assertPaired(toThird, connectByAddress(third, sender));
    }

    @Conformance(by = ADDRESS, apart = true)
    void aLateEndpointAdoptsTheConnectionWithItsData_E2() {
        Endpoint early = connectByAddress(sender, receiver);
        succeed(early.stream().send(word(42)), early.send(word(1), 7), receiver.receive(word(0), 7));
        assertThat(count(receiver, "endpoints")).isOne();

        Endpoint late = connectByAddress(receiver, sender);
        assertThat(count(receiver, "endpoints")).isOne();
        assertThat(late.stream().available()).isEqualTo(Long.BYTES);
        assertThat(readWord(late)).isEqualTo(42);
    }

    @Conformance(by = ADDRESS, apart = true)
    void anEndpointAbortedUnmatchedDoesNotShiftTheLaterOnes_E3() {
        Endpoint unmatched = connectByAddress(sender, receiver);
        unmatched.abort();
        unmatched.abort();
        Endpoint second = connectByAddress(sender, receiver);
        connectByAddress(receiver, sender);
        assertPaired(second, connectByAddress(receiver, sender));
    }

    @Conformance(by = ADDRESS, apart = true)
    void crossedConnectsGiveOneConnection_E4() {
        int rounds = 12;
        for (int round = 0; round < rounds; round++) {
            Endpoint one = connectByAddress(sender, receiver);
            Endpoint other = connectByAddress(receiver, sender);
            one.stream().send(word(round));
            Worker ahead = round % 2 == 0 ? sender : receiver;
            for (int headStart = 0; headStart < round * round; headStart++) {
                ahead.progress();
            }
            assertThat(readWord(other)).isEqualTo(round);
            assertPaired(one, other);
        }
        settle();
        assertThat(count(sender, "endpoints")).isEqualTo(rounds);
        assertThat(count(receiver, "endpoints")).isEqualTo(rounds);
    }

    @Conformance(by = ADDRESS)
    void anEndpointToItsOwnWorkerIsItsOwnPeer_E5() {
        Endpoint first = connectByAddress(sender, sender);
        Endpoint second = connectByAddress(sender, sender);
        assertPaired(second, second);
        assertPaired(first, first);
        assertThat(first.lanes()).contains(setup.lane());
        succeed(first.sendSync(pattern(LARGE, 1), 7), sender.receive(blank(LARGE), 7));
        succeed(first.close());
    }

    @Conformance(by = ADDRESS)
    void withoutLoopbackEndpointsToTheirOwnWorkerPairUp_E5() {
        List<Endpoint> ends = Stream.generate(() -> own(sender.connect(sender.address(), NO_LOOPBACK)))
                .limit(4)
                .toList();
        assertPaired(ends.get(2), ends.get(3));
        assertPaired(ends.get(0), ends.get(1));
    }

    @Conformance(by = ADDRESS, only = Setup.MEMORY)
    void weftPeersGoOnPairingPastTheNumbersThatUcxCanCarry_E6() {
        WorkerAddress there = receiver.address();
        WorkerAddress here = sender.address();
        Endpoint first = connectByAddress(sender, receiver);
        succeed(first.flush());
        for (int number = 1; number < 65_535; number++) {
            sender.connect(there).abort();
            progress();
        }
        List<Endpoint> beyond = List.of(connectByAddress(sender, receiver), connectByAddress(sender, receiver));
        succeed(beyond.get(0).flush(), beyond.get(1).flush());
        assertPaired(first, connectByAddress(receiver, sender));
        for (int number = 1; number < 65_535; number++) {
            receiver.connect(here).abort();
            progress();
        }
        beyond.forEach(endpoint -> assertPaired(endpoint, connectByAddress(receiver, sender)));
        assertPaired(connectByAddress(sender, receiver), connectByAddress(receiver, sender));
    }

    @Conformance(by = ADDRESS, apart = true)
    void errorModesNeedNotAgreeBetweenWeftPeers_U23() {
        Endpoint careful = own(sender.connect(receiver.address(), EndpointOptions.DEFAULT.withPeerErrorMode(true)));
        assertPaired(careful, connectByAddress(receiver, sender));
    }

    @Conformance(by = ADDRESS, apart = true)
    void anAddressSurvivesCopyingWithBytesAfterItsEnd() {
        byte[] bytes = receiver.address().toBytes();
        assertThat(WorkerAddress.of(bytes)).isEqualTo(receiver.address()).isNotEqualTo(sender.address());
        Endpoint padded = own(sender.connect(WorkerAddress.of(Arrays.copyOf(bytes, bytes.length + 9))));
        assertPaired(padded, connectByAddress(receiver, sender));
    }

    @Conformance(by = ADDRESS, apart = true)
    void aTruncatedAddressThrowsAndUsesUpNoNumber() {
        byte[] bytes = receiver.address().toBytes();
        for (int length = 0; length < bytes.length; length++) {
            WorkerAddress damaged = WorkerAddress.of(Arrays.copyOf(bytes, length));
            assertThatIllegalArgumentException().isThrownBy(() -> sender.connect(damaged));
        }
        assertPaired(connectByAddress(sender, receiver), connectByAddress(receiver, sender));
    }

    @Conformance(by = ADDRESS, apart = true)
    void aClosedWorkerIsUnreachableAndTheReasonNamesTheTransport() {
        WorkerAddress gone = receiver.address();
        close(receiver);
        Endpoint endpoint = own(sender.connect(gone));
        Status status = expect(endpoint.send(word(1), 7), Status.UNREACHABLE).status();
        assertThat(status.detail()).contains(setup.lane());
        assertThat(endpoint.status()).isEqualTo(Status.UNREACHABLE);
    }

    private Endpoint connectByAddress(Worker from, Worker to) {
        return own(from.connect(to.address()));
    }

    private void assertPaired(Endpoint one, Endpoint other) {
        succeed(one.stream().send(word(1)));
        assertThat(readWord(other)).isOne();
        succeed(other.stream().send(word(2)));
        assertThat(readWord(one)).isEqualTo(2);
    }

    private long readWord(Endpoint endpoint) {
        MemorySegment buffer = word(-1);
        succeed(endpoint.stream().receiveFully(buffer));
        return wordIn(buffer);
    }
}
