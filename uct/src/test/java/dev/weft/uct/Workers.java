package dev.weft.uct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.internal.transport.TransportDriver;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Two workers on the transport under test. */
final class Workers implements AutoCloseable {
    final Context context = Context.open(LaneSuite.config());
    final Worker sender = context.newWorker();
    final Worker receiver = context.newWorker();

    List<Endpoint> connect(int count) {
        return Stream.generate(this::connect).limit(count).toList();
    }

    void until(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - start).as("time spent waiting").isLessThan(TransportDriver.PATIENCE_NANOS);
            sender.progress();
            receiver.progress();
        }
    }

    /** Lets the sender do all that it can without the receiver. */
    void exhaustSender() {
        for (int quiet = 0; quiet < 100; ) {
            quiet = sender.progress() == 0 ? quiet + 1 : 0;
        }
    }

    @Override
    public void close() {
        context.close();
    }

    private Endpoint connect() {
        Endpoint endpoint = sender.connect(receiver.address());
        Request flush = endpoint.flush();
        until(flush::isDone);
        assertThat(endpoint.lanes()).as("%s", flush.status()).containsExactly(LaneSuite.TRANSPORT);
        return endpoint;
    }
}
