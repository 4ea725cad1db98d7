package dev.weft.internal.transport.mailbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.memory.Barriers;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;

/** One of two processes, each of which dials the other, swaps messages with it and reads its region. */
final class Tenant {
    private static final Duration PATIENCE = ChildJvm.PATIENCE;
    private static final int LENGTH = 1 << 20;
    private static final int ROUNDS = 200;
    private static final long TAG = 1;

    private final Worker dialling;
    private final Worker answering;
    private final Region region;

    Tenant(Context context) {
        dialling = context.newWorker();
        answering = context.newWorker();
        region = context.allocate(LENGTH, Access.READ);
        region.memory().copyFrom(MemorySegment.ofArray(LaneProbe.pattern(0, LENGTH)));
    }

    /** Takes the other tenant's card as its argument, answers and then dials, and lives until its input ends. */
    public static void main(String[] arguments) {
        try (Context context = Context.open()) {
            Tenant tenant = new Tenant(context);
            IO.println("card " + tenant.card());
            IO.println("barriers " + Barriers.supportsGlobal());
            tenant.answer(arguments[0]);
            IO.println("report " + tenant.connect(arguments[0]));
            IO.readln();
        }
    }

    /** Returns all that the other tenant needs to know. */
    String card() {
        return dialling.address() + "," + answering.address() + ","
                + HexFormat.of().formatHex(region.key());
    }

    /** Returns the lanes, how the region was reached, and the rejected lanes. */
    String connect(String card) {
        Endpoint peer = dialling.connect(WorkerAddress.of(field(card, 1)));
        byte[] bytes = new byte[LENGTH];
        RemoteRegion remote = peer.remoteRegion(field(card, 2));
        remote.get(MemorySegment.ofArray(bytes), 0).await(PATIENCE);
        assertThat(Arrays.equals(bytes, LaneProbe.pattern(0, LENGTH))).isTrue();
        // By now the connection has settled, and with it the way to the region.
        remote.get(MemorySegment.ofArray(bytes), 0).await(PATIENCE);
        String report = peer.lanes() + (remote.isDirect() ? " direct " : " served ") + peer.rejectedLanes();
        for (int round = 0; round < ROUNDS; round++) {
            send(peer, round);
            receive(dialling, round);
        }
        return report;
    }

    void answer(String card) {
        receive(answering, 0);
        Endpoint peer = answering.connect(WorkerAddress.of(field(card, 0)));
        send(peer, 0);
        for (int round = 1; round < ROUNDS; round++) {
            receive(answering, round);
            send(peer, round);
        }
    }

    private static void send(Endpoint peer, int round) {
        peer.send(MemorySegment.ofArray(message(round)), TAG).await(PATIENCE);
    }

    private static void receive(Worker worker, int round) {
        byte[] expected = message(round);
        byte[] bytes = new byte[expected.length];
        worker.receive(MemorySegment.ofArray(bytes), TAG).await(PATIENCE);
        assertThat(Arrays.equals(bytes, expected)).as("message %d", round).isTrue();
    }

    private static byte[] message(int round) {
        return LaneProbe.pattern(round, round == 0 ? LENGTH : round);
    }

    private static byte[] field(String card, int index) {
        return HexFormat.of().parseHex(card.split(",", -1)[index]);
    }
}
