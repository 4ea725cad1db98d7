package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weft.Device;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;

class LaneChoiceTest extends Rig {
    private static final String EVERYTHING = "UCX_TLS=self,mailbox,tcp";

    @Conformance(only = Setup.TCP)
    void twoWorkersOnOneHostUseTheMailboxByDefaultIfThereIsOne() {
        Pair pair = join(newWorker(newContext(EVERYTHING)), newWorker(newContext(EVERYTHING)));
        assertThat(pair.client().lanes()).containsExactly(Setup.PORTABLE ? "tcp" : "mailbox");
        assertThat(pair.server().lanes()).containsExactly(Setup.PORTABLE ? "tcp" : "mailbox");
    }

    @Conformance(only = Setup.TCP)
    void aWorkerReachesItselfThroughTheSelfTransport() {
        Worker worker = newWorker(newContext(EVERYTHING));
        assertThat(join(worker, worker).client().lanes()).containsExactly("self");
    }

    @Conformance(only = Setup.TCP)
    void anEndpointSaysWhyTheMailboxWasRejected() {
        Worker flexible = newWorker(newContext(EVERYTHING));
        Endpoint limitedByPeer = join(flexible, receiver).client();
        assertThat(limitedByPeer.lanes()).containsExactly("tcp");
        assertThat(limitedByPeer.rejectedLanes().get("mailbox")).isNotBlank();

        Endpoint limitedHere = join(sender, flexible).client();
        assertThat(limitedHere.lanes()).containsExactly("tcp");
        assertThat(limitedHere.rejectedLanes().get("mailbox")).contains("UCX_TLS");
    }

    @Conformance(only = Setup.TCP)
    void peersWithNoTransportInCommonAreToldSo() {
        Worker local = newWorker(newContext(Setup.PORTABLE ? "UCX_TLS=self" : "UCX_TLS=mailbox"));
        Endpoint client =
                startConnecting(sender, local, EndpointOptions.DEFAULT).client();
        Status status = expect(client.flush(), Status.UNREACHABLE).status();
        assertThat(status.detail()).contains("tcp", "mailbox");
    }

    @Conformance(by = Setup.Way.ADDRESS)
    void theContextListsTheDeviceInUse() {
        assertThat(senderContext.devices())
                .filteredOn(device -> device.problem().isEmpty())
                .allMatch(device -> !device.name().isEmpty())
                .extracting(Device::transport)
                .contains(setup.lane());
    }

    @Conformance(only = Setup.TCP, by = Setup.Way.ADDRESS)
    void settingsThatLeaveNoDeviceAreRefused() {
        assertThatExceptionOfType(WeftException.class)
                .isThrownBy(() -> newContext("UCX_NET_DEVICES=absent0"))
                .withMessageContaining("UCX_NET_DEVICES")
                .extracting(WeftException::status)
                .isEqualTo(Status.NO_DEVICE);
    }

    private Pair join(Worker client, Worker server) {
        Pair pair = startConnecting(client, server, EndpointOptions.DEFAULT);
        succeed(pair.client().flush(), pair.server().flush());
        return pair;
    }

    @Conformance(only = Setup.MAILBOX, by = Setup.Way.LISTENER, settings = "UCX_TLS=sm,tcp")
    void aControlConnectionClosedForABetterLaneIsNotListedAsRejected() {
        for (int round = 0; round < 20; round++) {
            // A client that has slept polls its sockets first, and so sees the socket close before it reads the answer.
            Endpoint client =
                    startConnecting(sender, receiver, EndpointOptions.DEFAULT).client();
            until(() -> {
                var _ = sender.arm();
                return client.status().isOk();
            });
            assertThat(client.lanes()).containsExactly(Setup.MAILBOX);
            assertThat(client.rejectedLanes()).doesNotContainKey(Setup.TCP);
        }
    }
}
