package dev.weft.internal.transport.verbs;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.io.rdma.WorkLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a lane between Weft peers new queue pairs, because a device that refuses an access stops both of the old ones. Each
 * end empties its queue pair, makes another and sends a report on the out-of-band connection. With the peer's report it
 * connects, and says that it is ready. Once the peer is ready too, it posts again what had not arrived.
 *
 * <pre>
 * report   1 (1)   the new queue pair's number (4)   messages received (8)   had a refusal (1)   its address (8)
 * ready    2 (1)
 * </pre>
 */
final class Replacement {
    private static final byte REPORT = 1;
    private static final int REPORT_LENGTH = 22;
    private static final byte READY = 2;

    private enum Step {
        EMPTYING,
        AWAITING_REPORT,
        AWAITING_READY
    }

    private record Report(int number, long messagesReceived, boolean refused, long refusedAddress) {}

    private final VerbsLane lane;
    private final WorkerPort port;
    private final SendQueue queue;
    private final Consumer<byte[]> outOfBand;

    private Step step = Step.EMPTYING;
    private @Nullable Report peerReport;

    /** The first request that the peer has certainly not carried out. */
    private long firstUnsent;

    private boolean refused;
    private long refusedAddress;

    Replacement(VerbsLane lane, WorkerPort port, Consumer<byte[]> outOfBand) {
        this.lane = lane;
        this.port = port;
        this.outOfBand = outOfBand;
        queue = lane.queue;
        firstUnsent = queue.posted();
    }

    /** Takes the news that the peer's device has refused the first request that failed. */
    void onRefusal() {
        long number = queue.firstFailed();
        if (refused || !queue.isAccess(number)) {
            return;
        }
        refused = true;
        refusedAddress = queue.remoteAddress(number);
        // A device may begin later requests while it serves a read or an atomic, but never during a write.
        if (queue.operation(number) == WorkLayout.OPERATION_WRITE) {
            firstUnsent = number;
        }
        queue.refuseKeyOf(number);
    }

    boolean hasRefusal() {
        return refused;
    }

    /** Takes a message from the peer, and returns whether the lane may send again. */
    boolean onMessage(byte[] message) {
        ByteBuffer input = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        if (message.length >= REPORT_LENGTH && input.get() == REPORT && peerReport == null) {
            peerReport = new Report(input.getInt(), input.getLong(), input.get() != 0, input.getLong());
            return false;
        }
        if (message.length > 0 && message[0] == READY && step == Step.AWAITING_READY) {
            return true;
        }
        throw new WeftException(Status.PROTOCOL_ERROR.withDetail("the peer replaces its queue pair out of turn"));
    }

    /**
     * Takes the steps that have become possible.
     *
     * @throws WeftException if the lane cannot go on
     */
    void progress() {
        if (step == Step.EMPTYING && isEmpty()) {
            step = Step.AWAITING_REPORT;
            outOfBand.accept(ByteBuffer.allocate(REPORT_LENGTH)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(REPORT)
                    .putInt(lane.renewQueuePair())
                    .putLong(lane.messageReceiver.count())
                    .put((byte) (refused ? 1 : 0))
                    .putLong(refusedAddress)
                    .array());
        }
        if (step == Step.AWAITING_REPORT && peerReport != null) {
            step = Step.AWAITING_READY;
            checkCause(peerReport);
            skipWhatArrived(peerReport.messagesReceived);
            lane.connectQueuePair(peerReport.number);
            outOfBand.accept(new byte[] {READY});
        }
    }

    private boolean isEmpty() {
        if (!lane.queuePair().isPolled()) {
            lane.schedule();
            return false;
        }
        return queue.isIdle() && !lane.queuePair().mayHoldBuffer();
    }

    private void checkCause(Report peer) {
        if (!refused && !peer.refused) {
            throw new WeftException(CompletionErrors.STOPPED);
        }
        // A put's notice would be believed here, although its bytes had been refused.
        if (peer.refused && port.usablePort.domain().isOpenAt(peer.refusedAddress)) {
            throw new WeftException(Status.ACCESS_DENIED.withDetail("the peer used a damaged key of an open region"));
        }
    }

    /** A message has arrived only after all writes before it. A read may be repeated, but no write or atomic. */
    private void skipWhatArrived(long messagesReceived) {
        long missing = queue.messagesQueued() - messagesReceived;
        for (long number = queue.queued() - 1; number >= queue.firstFailed(); number--) {
            int operation = queue.operation(number);
            if (operation == WorkLayout.OPERATION_SEND) {
                missing--;
            }
            boolean arrived = missing < 0;
            if (arrived && (operation == WorkLayout.OPERATION_SEND || operation == WorkLayout.OPERATION_WRITE)) {
                queue.skip(number);
            } else if (queue.isAccess(number) && operation != WorkLayout.OPERATION_READ && number < firstUnsent) {
                throw new WeftException(Status.CONNECTION_RESET.withDetail(
                        "a refused access stopped the queue pair during a put or an atomic, whose fate is unknown"));
            }
        }
        if (missing > 0 || messagesReceived > queue.messagesQueued()) {
            throw new WeftException(Status.IO_ERROR.withDetail("the peer's count of messages is not the device's"));
        }
    }
}
