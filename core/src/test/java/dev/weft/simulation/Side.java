package dev.weft.simulation;

import dev.weft.ConnectionRequest;
import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One end of a connection, with all that the script sends from it. */
final class Side {
    private static final Set<OperationKind> NEED_A_PARTNER =
            Set.of(OperationKind.SEND, OperationKind.STREAM_SEND, OperationKind.STREAM_RECEIVE);

    final SimulatedProcess process;
    final int number;
    final boolean byAddress;
    final List<Operation> operations = new ArrayList<>();
    Side peer;
    boolean hasReceiveLimit;

    /** Whether its process stalled with frames under way, so that the peer may have half a message. */
    boolean stalledMidway;

    /** Null until the script has connected or accepted. */
    Endpoint endpoint;

    /** A request that the script has not answered yet. */
    ConnectionRequest request;

    private final Scenario scenario;
    private final List<Status> failures = new ArrayList<>(1);
    private Request closing;
    private boolean aborted;
    private boolean joined;

    Side(Scenario scenario, SimulatedProcess process, int number, boolean byAddress) {
        this.scenario = scenario;
        this.process = process;
        this.number = number;
        this.byAddress = byAddress;
        process.sides.add(this);
    }

    void open(Endpoint opened) {
        scenario.note("open", this, "on", process, byAddress ? "by address to" : "through a listener to", peer.process);
        process.markAwake();
        endpoint = opened;
        endpoint.onDisconnect(status -> {
            scenario.note("  failed:", this, status);
            scenario.check(failures.isEmpty() && closing == null && !aborted, this, "was told twice, or after closing");
            failures.add(status);
        });
    }

    /** Prepares an operation on this endpoint, which must succeed if {@link #isReliable()} holds to the end. */
    Operation begin(String name, MemorySegment buffer) {
        Operation operation = process.begin(name, this, buffer);
        operations.add(operation);
        return operation;
    }

    /** Starts a flush, and runs a check if it succeeds. */
    void flush(Runnable onSuccess) {
        List<Operation> earlier = List.copyOf(operations);
        List<Operation> covered = earlier.stream()
                .filter(operation -> operation.isDone() || operation.request.kind() == OperationKind.STREAM_SEND)
                .toList();
        Operation flush = begin("flush", MemorySegment.NULL);
        flush.whenDone(() -> {
            if (flush.status.isOk()) {
                // A message that was announced or held back is not covered, even if its send is done by now.
                Map<String, Long> counts = endpoint.statistics();
                if (counts.get("sentRendezvous") + counts.get("creditStalls") == 0) {
                    earlier.forEach(operation -> operation.promised |= operation.status.isOk());
                }
                covered.forEach(operation -> operation.promised |= operation.status.isOk() || !operation.isDone());
                process.hasJustFlushed = true;
                onSuccess.run();
            }
        });
        endpoint.flush(flush.request);
    }

    void close() {
        scenario.note("close", this);
        process.markAwake();
        closing = endpoint.close();
    }

    void abort() {
        scenario.note("abort", this);
        process.markAwake();
        aborted |= closing == null || !closing.isDone();
        if (endpoint != null) {
            endpoint.abort();
        } else {
            request.reject();
        }
    }

    /** Tells whether the script may start operations here. */
    boolean isUsable() {
        return endpoint != null && closing == null && !isCutOff();
    }

    boolean isCutOff() {
        return aborted || process.dead;
    }

    boolean isClosed() {
        return closing != null;
    }

    boolean hasClosedWell() {
        return closing != null && closing.status().isOk();
    }

    /** Notes when both ends are connected at once: from then on, neither can go without the other learning of it. */
    void watch() {
        joined = joined || (isConnected() && peer.isConnected());
        peer.joined = joined;
    }

    /**
     * Tells whether it may lead to an endpoint that the script does not hold. Connecting by address makes one if the
     * endpoint with the same number has come and gone.
     */
    boolean mayBeStranded() {
        return byAddress && (!joined || scenario.hasInjectedFault()) && !peer.isConnected();
    }

    /** Tells whether nothing allowed its peer to lose what had reached it. */
    boolean hasReliablePeer() {
        boolean broken = scenario.hasInjectedFault() && !(isConnected() && peer.isConnected());
        return peer.isUsable() && !broken;
    }

    /** Tells whether nothing allowed its operations to fail. */
    boolean isReliable() {
        return endpoint != null && !isCutOff() && hasReliablePeer();
    }

    /** Tells whether nothing allows its operations to fail or to wait. */
    boolean isLive() {
        return isUsable() && isReliable() && !process.stalled && !peer.process.stalled;
    }

    /** Returns one of the endpoint's counts. */
    long count(String name) {
        return endpoint.statistics().get(name);
    }

    /** Tells whether an operation must have had its effect at the peer. */
    boolean mustDeliver(Operation operation) {
        boolean guaranteed = operation.promised || (hasClosedWell() && operation.status.isOk());
        return !operation.isWithdrawn()
                && !operation.hasFailedForItsBuffer()
                && (isReliable() || (guaranteed && hasReliablePeer()));
    }

    /** Checks the endpoint once nothing moves any more. */
    void verify() {
        checkClosed();
        if (isReliable()) {
            scenario.check(closing == null ? isConnected() : hasClosedWell(), this, "failed without a cause");
            for (Operation operation : operations) {
                boolean expected = operation.status.isOk()
                        || operation.status.equals(Status.REJECTED)
                        || operation.hasFailedForItsBuffer();
                scenario.check(expected || operation.isWithdrawn(), operation, "failed without a cause");
            }
        }
        if (isUsable()) {
            scenario.check(failures.size() == (isConnected() ? 0 : 1), this, "is stuck, or failed without saying so");
            boolean peerHasGone = peer.isCutOff() || (!byAddress && peer.isClosed());
            scenario.check(!peerHasGone || !isConnected() || mayBeStranded(), this, "never learnt that its peer went");
        }
    }

    /** Checks, at rest, that only what needs a receive is waiting, however much of that there is. */
    void checkProgress() {
        if (!isLive()) {
            return;
        }
        boolean streamWaits = false;
        for (Operation operation : process.unfinished) {
            if (operation.side == this) {
                OperationKind kind = operation.request.kind();
                streamWaits |= kind == OperationKind.STREAM_SEND;
                boolean mayWait = kind == OperationKind.FLUSH ? streamWaits : NEED_A_PARTNER.contains(kind);
                scenario.check(mayWait, operation, "is held up");
            }
        }
    }

    void checkClosed() {
        scenario.check(closing == null || closing.isDone(), this, "never finished closing");
    }

    private boolean isConnected() {
        return endpoint != null && !process.dead && endpoint.status().isOk();
    }

    @Override
    public String toString() {
        return "side " + number;
    }
}
