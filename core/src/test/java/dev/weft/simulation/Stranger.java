package dev.weft.simulation;

import dev.weft.Config;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.testing.memory.Conditions;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** A process with a wrong secret or none. It and the members connect to each other, which must fail and deliver nothing. */
final class Stranger {
    private static final int MESSAGE_ID = 99;
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private record Attempt(SimulatedProcess client, SimulatedProcess server, Endpoint endpoint, Request send) {}

    private final Scenario scenario;
    private final boolean hasSecret;
    private final SimulatedProcess process;
    private final List<Attempt> attempts = new ArrayList<>();

    Stranger(Scenario scenario, Simulation simulation) {
        this.scenario = scenario;
        hasSecret = scenario.oneIn(2);
        Config config = SimulatedProcess.LARGE_BUDGET;
        process = simulation.add(hasSecret ? simulation.secrets.forStranger(config) : config, _ -> {});
    }

    /** Connects to a member, or has it connect here, and sends a message. */
    void meet(SimulatedProcess member) {
        SimulatedProcess client = scenario.oneIn(3) ? member : process;
        SimulatedProcess server = client == member ? process : member;
        scenario.note(client, "tries to reach", server, hasSecret ? "with another secret" : "with a secret at one end");
        client.markAwake();
        server.markAwake();
        server.worker.onActiveMessage(MESSAGE_ID, _ -> scenario.check(false, server, "got a stranger's message"));
        Endpoint endpoint = scenario.oneIn(2)
                ? client.worker.connect(server.worker.address())
                : client.worker.connect(server.worker
                        .listen(ANY_PORT, _ -> scenario.check(false, server, "got a stranger's request"))
                        .address());
        attempts.add(new Attempt(
                client, server, endpoint, endpoint.sendActive(MESSAGE_ID, MemorySegment.NULL, scenario.buffer(8))));
    }

    /** Checks, at rest, that every attempt has failed. */
    void verify() {
        for (Attempt attempt : attempts) {
            scenario.check(
                    attempt.send.isDone() && !attempt.send.status().isOk(),
                    attempt.send.status(),
                    "is a stranger's send");
            if (!attempt.client.dead) {
                Status status = attempt.endpoint.status();
                scenario.check(
                        status.equals(Status.AUTHENTICATION_FAILED) || attempt.server.dead || mayLoseRefusal(),
                        status,
                        "does not say that authentication failed");
                attempt.client.markAwake();
                attempt.endpoint.abort();
            }
        }
    }

    /** A socket that is closed before all its input has been read is reset, which can overtake the refusal. */
    private boolean mayLoseRefusal() {
        Conditions conditions = scenario.conditions;
        return scenario.hasInjectedFault()
                || conditions.shortTransferChance() > 0
                || conditions.shape().receiveWindow() < 1024;
    }
}
