package dev.weft.cli.info;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Finds the protocol for each message size, by sending on a connection inside this process. */
final class ProtocolProbe {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final long TAG = 1;
    private static final int ID = 1;

    /** The protocol for the sizes from one to another, both included; {@link Long#MAX_VALUE} is no limit. */
    record Range(String operation, long from, long to, String protocol) {}

    final Endpoint endpoint;

    private final Context context;
    private final Worker local;
    private final Worker peer;
    private final Endpoint peerEndpoint;

    ProtocolProbe(Context context, PeerLocation location) {
        this.context = context;
        local = context.newWorker();
        peer = location == PeerLocation.SELF ? local : context.newWorker();
        endpoint = local.connect(peer.address());
        peerEndpoint = location == PeerLocation.SELF ? endpoint : peer.connect(local.address());
        peer.onActiveMessage(ID, _ -> {});
        finish(endpoint.flush());
    }

    List<Range> tagged() {
        return ranges("tagged", statistic("rendezvousThreshold"), message -> {
            Request receive = peer.receive(bufferLike(message), TAG);
            return List.of(endpoint.send(message, TAG), receive);
        });
    }

    List<Range> active() {
        return ranges(
                "active",
                statistic("rendezvousThreshold"),
                message -> List.of(endpoint.sendActive(ID, MemorySegment.NULL, message), endpoint.flush()));
    }

    List<Range> stream() {
        return ranges("stream", Long.MAX_VALUE, message -> {
            Request receive = peerEndpoint.stream().receiveFully(bufferLike(message));
            return List.of(endpoint.stream().send(message), receive);
        });
    }

    List<Range> oneSided(String operation, long from, long to) {
        try (Region region = context.allocate(Long.BYTES, Access.ALL);
                RemoteRegion remote = endpoint.remoteRegion(region.key())) {
            String served = "served by the owner's worker";
            String direct = "direct on a region that Weft allocated, else " + served;
            return List.of(new Range(operation, from, to, remote.isDirect() ? direct : served));
        }
    }

    /** Headers differ by operation, so the longest message that fits one frame is found by sending some. */
    private List<Range> ranges(String operation, long threshold, Function<MemorySegment, List<Request>> transfer) {
        long lastBelow = threshold == Long.MAX_VALUE ? threshold : threshold - 1;
        long fits = 0;
        long mayFit = Math.min(statistic("frameLimit"), lastBelow);
        while (fits < mayFit) {
            long size = fits + Math.ceilDiv(mayFit - fits, 2);
            long before = statistic("sentEager");
            transfer.apply(MemorySegment.ofArray(new byte[Math.toIntExact(size)]))
                    .forEach(this::finish);
            if (statistic("sentEager") > before) {
                fits = size;
            } else {
                mayFit = size - 1;
            }
        }
        List<Range> ranges = new ArrayList<>();
        if (threshold > 0) {
            ranges.add(new Range(operation, 0, fits, "eager, in one frame"));
        }
        if (fits < lastBelow) {
            String protocol = "eager, in fragments of " + statistic("fragmentLength") + " bytes";
            ranges.add(new Range(operation, fits + 1, lastBelow, protocol));
        }
        if (threshold != Long.MAX_VALUE) {
            ranges.add(new Range(operation, threshold, Long.MAX_VALUE, "rendezvous"));
        }
        return ranges;
    }

    private long statistic(String name) {
        return Objects.requireNonNull(endpoint.statistics().get(name), name);
    }

    private void finish(Request request) {
        long start = System.nanoTime();
        while (!request.isDone()) {
            local.progress();
            peer.progress();
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw new WeftException(Status.TIMED_OUT.withDetail("the trial connection stalled"));
            }
        }
        if (!request.status().isOk()) {
            throw new WeftException(request.status());
        }
    }

    private static MemorySegment bufferLike(MemorySegment message) {
        return MemorySegment.ofArray(new byte[Math.toIntExact(message.byteSize())]);
    }
}
