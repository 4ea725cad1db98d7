package dev.weft.failures;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Default budgets, which share one heap. */
class HeapTest {
    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    @ProcessFixture.OnEachTransport
    void floodsAtManyWorkersAreHeldBackBeforeTheHeapIsFull(String transport) {
        fixture.start(ResourceUsage.withHeap(64, ProcessFixture.launch(Flooder.class, transport)))
                .expect("all held back");
    }

    static final class Flooder {
        public static void main(String[] arguments) {
            MemorySegment message = Arena.global().allocate(8);
            try (Context context = Context.open()) {
                Worker sender = context.newWorker();
                for (int flooded = 0; flooded < 12; flooded++) {
                    Worker receiver = context.newWorker();
                    Endpoint endpoint = sender.connect(receiver.address());
                    Request send;
                    do {
                        send = endpoint.send(message, 1);
                        // A flush overtakes a send only if the receiver has no room for it.
                        for (Request flush = send.isDone() ? send : endpoint.flush(); !flush.isDone(); ) {
                            sender.progress();
                            receiver.progress();
                        }
                    } while (send.isDone());
                }
                System.out.println("all held back");
            }
        }
    }
}
