package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class DeathSuite {
    private static final long TAG = 7;

    @Test
    void aKilledPeerFailsItsEndpointAndWhatItSentStays() {
        try (Context context = Context.open(LaneSuite.config());
                Worker worker = context.newWorker();
                ChildJvm victim = ChildJvm.of(
                                Victim.class,
                                HexFormat.of().formatHex(worker.address().toBytes()))
                        .setting("UCX_TLS", LaneSuite.TRANSPORT)
                        .setting("UCX_NET_DEVICES", System.getenv("UCX_NET_DEVICES"))
                        .start()) {
            Endpoint endpoint = worker.connect(parse(victim.expect("address")));
            assertThat(worker.await(() -> victim.output().contains("sent"), ChildJvm.PATIENCE))
                    .isTrue();
            assertThat(endpoint.lanes()).containsExactly(LaneSuite.TRANSPORT);
            Request unmatched = endpoint.sendSync(MemorySegment.ofArray(new byte[8]), TAG);

            victim.kill();

            assertThat(unmatched.awaitDone(ChildJvm.PATIENCE)).isTrue();
            assertThat(unmatched.status()).isEqualTo(Status.CONNECTION_RESET);
            long[] word = new long[1];
            worker.receive(MemorySegment.ofArray(word), TAG).await(ChildJvm.PATIENCE);
            assertThat(word).containsExactly(42);
        }
    }

    private static WorkerAddress parse(String hex) {
        return WorkerAddress.of(HexFormat.of().parseHex(hex));
    }

    /** Sends one word, and then makes no more progress. */
    static final class Victim {
        private Victim() {}

        public static void main(String[] arguments) {
            Worker worker = Context.open().newWorker();
            System.out.println(
                    "address " + HexFormat.of().formatHex(worker.address().toBytes()));
            Endpoint endpoint = worker.connect(parse(arguments[0]));
            endpoint.send(MemorySegment.ofArray(new long[] {42}), TAG);
            endpoint.flush().await(ChildJvm.PATIENCE);
            System.out.println("sent");
            endpoint.send(MemorySegment.ofArray(new long[1]), TAG + 1);
            LockSupport.parkNanos(ChildJvm.PATIENCE.toNanos());
        }
    }
}
