package dev.weft.compatibility;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;

/** What release 1 lacks, tried on a server of that release. It must be loaded by a {@link TwoReleasesLoader}. */
public final class Additions {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private Additions() {}

    /** Returns how a receive from the peer, a put of ranges, an atomic minimum and a liveness timeout have ended. */
    public static String attempt(String transport) throws Throwable {
        Config config = Config.defaults().with("UCX_NET_DEVICES", "lo").with("UCX_TLS", transport);
        try (Context old = MixedEnds.openReleaseOne(config);
                Context current =
                        Context.open(config.with("WEFT_LIVENESS_TIMEOUT", "1ms").with("UCX_LOG_LEVEL", "error"))) {
            Worker client = current.newWorker();
            Worker server = old.newWorker();
            MemorySegment word = MemorySegment.ofArray(new long[1]);
            Endpoint endpoint = client.connect(server.address());
            server.connect(client.address()).send(word, 7);
            RemoteRegion remote = endpoint.remoteRegion(
                    old.register(MemorySegment.ofArray(new long[2]), Access.ALL).key());
            Request ranges = client.newRequest();
            remote.put(SegmentList.of(word, word), new long[] {8, 0}, ranges);
            Endpoint watched = client.connect(server.address(), EndpointOptions.DEFAULT.withLivenessTimeout(PATIENCE));
            List<Request> requests = List.of(
                    endpoint.receive(word, 7),
                    ranges,
                    remote.fetch(Atomic.MIN_64, 0, 1),
                    watched.receive(word, 7),
                    endpoint.flush());

            for (long start = System.nanoTime();
                    !requests.stream().allMatch(Request::isDone) && System.nanoTime() - start < PATIENCE.toNanos(); ) {
                client.progress();
                server.awaitProgress(Duration.ofMillis(1));
            }

            return requests.stream()
                    .map(request -> request.status().withDetail(""))
                    .toList()
                    .toString();
        }
    }
}
