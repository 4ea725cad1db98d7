package dev.weft.bench.peer;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A client with a worker of its own, which sends what its server never receives, and never receives anything. */
final class StalledClient {
    private static final long UNWANTED_TAG = WeftMessenger.TAG + 1;
    private static final int WINDOW = 64;
    private static final MemorySegment MESSAGE = Arena.global().allocate(4096);

    /** The limit makes the server's output wait, as a full socket buffer would. */
    private static final EndpointOptions OPTIONS = EndpointOptions.DEFAULT.withReceiveLimit(64 << 10);

    private final Worker worker = Context.open().newWorker();
    private final List<Request> sends =
            Stream.generate(worker::newRequest).limit(WINDOW).toList();
    private final Endpoint endpoint;
    private final boolean sendsTagged;

    StalledClient(InetSocketAddress server, boolean sendsTagged, Duration timeout) {
        this.sendsTagged = sendsTagged;
        endpoint = worker.connect(server, OPTIONS);
        endpoint.flush().await(timeout);
    }

    /** Makes progress, and sends again for each send that has completed. Tells whether any had. */
    boolean flood() {
        worker.progress();
        boolean sent = false;
        for (Request send : sends) {
            if (WeftMessenger.hasSucceeded(send)) {
                sent = true;
                if (sendsTagged) {
                    endpoint.send(MESSAGE, 0, MESSAGE.byteSize(), UNWANTED_TAG, send);
                } else {
                    endpoint.stream().send(MESSAGE, 0, MESSAGE.byteSize(), send);
                }
            }
        }
        return sent;
    }

    /** Makes the server send it wake-ups, as it must to a client that sleeps on its descriptor. */
    void arm() {
        worker.arm();
    }
}
