package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.testing.ChildJvm;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Atomics stay atomic when some processes change a word through a mapping while others change it through its owner. */
@Tag("extended")
class SharedWordTest {
    private static final int ADDS = 1_000_000;
    private static final int WINDOW = 256;
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final List<String> TRANSPORTS = List.of("mailbox", "tcp", "mailbox", "tcp");

    /** The offsets of the word under test, and of the count of processes that are ready. */
    private static final long WORD = 0;

    private static final long READY = 8;

    @Test
    void fourProcessesSeeEachValueExactlyOnce(@TempDir Path folder) throws IOException {
        assumeFalse(Setup.PORTABLE, "it has no shared memory");
        List<ChildJvm> adders = new ArrayList<>();
        try (Context context = Context.open(config("mailbox,tcp"));
                Worker worker = context.newWorker()) {
            Region region = context.allocate(16, Access.ALL);
            String key = HexFormat.of().formatHex(region.key());
            for (String transport : TRANSPORTS) {
                String output = folder.resolve("values" + adders.size()).toString();
                adders.add(ChildJvm.of(Adder.class, transport, worker.address().toString(), key, output)
                        .start());
            }
            CompletableFuture<Void> finished = CompletableFuture.runAsync(() -> adders.forEach(
                    adder -> assertThat(adder.awaitExit()).as(adder::output).isZero()));
            var _ = finished.whenComplete((_, _) -> worker.wakeUp());
            assertThat(worker.await(finished::isDone, PATIENCE)).isTrue();
            finished.join();
            assertThat(region.memory().get(ValueLayout.JAVA_LONG, WORD)).isEqualTo((long) ADDS * adders.size());
        } finally {
            adders.forEach(ChildJvm::close);
        }

        BitSet seen = new BitSet();
        for (int index = 0; index < adders.size(); index++) {
            IntBuffer values = ByteBuffer.wrap(Files.readAllBytes(folder.resolve("values" + index)))
                    .asIntBuffer();
            assertThat(values.remaining()).isEqualTo(ADDS);
            while (values.hasRemaining()) {
                seen.set(values.get());
            }
        }
        assertThat(seen.nextClearBit(0)).isEqualTo(ADDS * adders.size());
    }

    private static Config config(String transports) {
        return Config.defaults().with("UCX_TLS", transports).with("UCX_NET_DEVICES", "lo");
    }

    /** One of the four processes. Its arguments are a transport, an address, a key and a file for what it fetches. */
    static final class Adder {
        private Adder() {}

        public static void main(String[] arguments) throws IOException {
            try (Context context = Context.open(config(arguments[0]));
                    Worker worker = context.newWorker()) {
                Endpoint owner = worker.connect(WorkerAddress.of(HexFormat.of().parseHex(arguments[1])));
                owner.flush().await(PATIENCE);
                RemoteRegion remote = owner.remoteRegion(HexFormat.of().parseHex(arguments[2]));
                if (remote.isDirect() != arguments[0].equals("mailbox")) {
                    throw new AssertionError("over " + arguments[0] + ", direct is " + remote.isDirect());
                }
                long ready =
                        remote.fetch(Atomic.ADD_64, READY, 1).await(PATIENCE).value();
                while (ready < TRANSPORTS.size()) {
                    worker.awaitProgress(Duration.ofMillis(1));
                    ready = remote.fetch(Atomic.ADD_64, READY, 0)
                            .await(PATIENCE)
                            .value();
                }
                Files.write(Path.of(arguments[3]), add(worker, remote));
            }
        }

        private static byte[] add(Worker worker, RemoteRegion remote) {
            ByteBuffer values = ByteBuffer.allocate(ADDS * Integer.BYTES);
            List<Request> window =
                    Stream.generate(worker::newRequest).limit(WINDOW).toList();
            for (int index = 0; index < ADDS + WINDOW; index++) {
                Request request = window.get(index % WINDOW);
                if (index >= WINDOW) {
                    values.putInt((int) request.await(PATIENCE).value());
                }
                if (index < ADDS) {
                    remote.fetch(Atomic.ADD_64, WORD, 1, request);
                }
                if (remote.isDirect() && index % 2000 == 0) {
                    // At full speed, a process that maps the word would finish before the others had begun.
                    worker.awaitProgress(Duration.ofMillis(1));
                }
            }
            return values.array();
        }
    }
}
