package dev.weft.bench.peer;

import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** A client whose first run warms up the cipher, and checks that the connection is secured. */
final class SecuredClient implements Client {
    private static final int RECORD_BYTES = 16 << 10;

    /** The JDK uses the processor's instructions for AES-GCM only once C2 has compiled their callers. */
    private static final long WARM_UP_RECORDS = 60_000;

    /** Short messages may share records, so that counting them is not enough. */
    private static final long LEAST_WARM_UP_TURNS = 50;

    private static final long WARM_UP_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Client client;
    private final int recordsInMessage;
    private final Handshakes handshakes;
    private boolean isWarm;

    SecuredClient(Client client, Traffic traffic, Handshakes handshakes) {
        this.client = client;
        this.handshakes = handshakes;
        recordsInMessage = Math.ceilDiv(traffic.size(), RECORD_BYTES);
    }

    @Override
    public String address() throws InterruptedException, ExecutionException {
        return client.address();
    }

    @Override
    public void connect(String peerAddress) throws InterruptedException, ExecutionException {
        client.connect(peerAddress);
    }

    @Override
    public long run(long deadlineNanos) throws InterruptedException, ExecutionException {
        if (!isWarm) {
            long records = 0;
            for (int turn = 0; turn < LEAST_WARM_UP_TURNS || records < WARM_UP_RECORDS; turn++) {
                records += recordsInMessage * client.run(System.nanoTime() + WARM_UP_TURN_NANOS);
            }
            handshakes.check();
            isWarm = true;
        }
        return client.run(deadlineNanos);
    }

    @Override
    public Map<String, Double> figures() {
        return client.figures();
    }
}
