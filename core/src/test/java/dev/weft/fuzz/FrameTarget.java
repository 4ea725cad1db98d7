package dev.weft.fuzz;

import dev.weft.Access;
import dev.weft.ActiveOptions;
import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Counter;
import dev.weft.Endpoint;
import dev.weft.ReceiveBatch;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.WeftEntry;
import dev.weft.internal.wire.WireupMessage;
import dev.weft.internal.worker.DefaultContext;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A real worker with a native or Weft peer that sends any frames at all, between the user's operations. Nothing may throw,
 * the budget must hold, and at the end every request has completed once and every buffer is back.
 */
public final class FrameTarget {
    private static final long PEER = 7;
    private static final int BUDGET = 64 * 1024;
    private static final Config CONFIG =
            Config.defaults().with("WEFT_RECEIVE_BUDGET", "64k").with("UCX_LOG_LEVEL", "error");

    private final ScriptedFabric fabric = new ScriptedFabric();
    /** A further socket of a native peer's. */
    private final ScriptedLane rail = new ScriptedLane();

    private final Context context = DefaultContext.open(CONFIG, fabric);
    private final MemorySegment buffer = MemorySegment.ofArray(new long[64]);
    private final List<Request> requests = new ArrayList<>();
    private final Input input;
    private final Worker worker;
    private final Region region;
    private final Counter completions;
    private final ReceiveBatch batch;
    private final Endpoint endpoint;
    private final RemoteRegion remote;

    private FrameTarget(Input input) {
        this.input = input;
        worker = context.newWorker();
        region = context.register(MemorySegment.ofArray(new long[32]), Access.ALL);
        completions = worker.newCounter();
        batch = worker.newReceiveBatch(0, 1, 512);
        worker.onActiveMessage(0, message -> message.receive(buffer, 0, 100, request()));
        worker.onActiveMessage(1, message -> message.keep().reject(Status.REJECTED));
        int variant = input.next();
        Address peer = new Address(
                PEER,
                0,
                List.of(),
                (variant & 1) == 0 ? null : new WeftEntry(PEER, 8192, false, features(variant >> 2)));
        if (peer.weft() == null) {
            fabric.inbound.host = InetAddress.getLoopbackAddress();
            rail.host = fabric.inbound.host;
        }
        fabric.openLane();
        fabric.accept(rail);
        if ((variant & 2) == 0) {
            WireupMessage request = new WireupMessage(WireupMessage.REQUEST, 0, 0, 1, 0, peer);
            fabric.inbound.deliver(FrameId.WIREUP, request.toBytes(), false);
        }
        endpoint = worker.connect(WorkerAddress.of(AddressFormat.packWorker(peer)));
        remote = endpoint.remoteRegion(new byte[9], 4096, 512);
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        FrameTarget target = new FrameTarget(new Input(bytes));
        try (var _ = target.context) {
            target.run();
        }
        Check.that(target.requests.stream().allMatch(Request::isDone), "every request is done");
        long completed = target.completions.successes() + target.completions.errors();
        Check.that(completed == target.requests.size(), "each request completed once");
    }

    /** Takes six bits. The highest stands for every feature from there on. */
    private static int features(int bits) {
        return (bits << 26 >> 26) & Feature.ALL;
    }

    private void run() {
        while (input.hasMore()) {
            int choice = input.next();
            if (choice < 0x80) {
                (choice < 0x60 ? fabric.inbound : choice < 0x70 ? fabric.outbound : rail)
                        .deliver(input.next() & 0x7F, body(), choice % 4 == 0);
            } else {
                act(choice % 20, input.next());
            }
            worker.progress();
        }
        Check.that(worker.statistics().get("heldBytes") <= 2 * BUDGET, "the budget holds");
        fabric.inbound.hangUp();
        fabric.outbound.hangUp();
        rail.hangUp();
        endpoint.abort();
        // An anonymous session waits a little for the rest of its messages, and once more if any of that has come.
        for (int period = 0; period < 2; period++) {
            fabric.advance(Duration.ofSeconds(1));
            worker.progress();
        }
        for (TaggedMessage left = worker.claim(0, 0); left != null; left = worker.claim(0, 0)) {
            left.receive(buffer, 0, 8, request());
        }
        while (readBatch() || !worker.remoteCompletions().read().isEmpty()) {
            worker.progress();
        }
        Map<String, Long> counts = worker.statistics();
        Check.that(counts.get("activeRequests").equals(counts.get("postedReceives")), "only receives outlive a peer");
        Check.that(counts.get("heldBytes") == 0 && counts.get("buffersInUse") == 0, "all is given back");
    }

    private void act(int action, int size) {
        long tag = size & 3;
        switch (action) {
            case 0 -> worker.receive(buffer, 0, size, tag, Worker.MASK_EXACT, request());
            case 1 -> worker.receive(buffer, 0, size, tag, 1, request());
            case 2 -> endpoint.send(buffer, 0, size, tag, request());
            case 3 -> endpoint.sendSync(buffer, 0, size, tag, request());
            case 4 -> endpoint.sendActive(0, MemorySegment.NULL, buffer, 0, size, ActiveOptions.REPLY, request());
            case 5 -> endpoint.stream().send(buffer, 0, size, request());
            case 6 -> endpoint.stream().receive(buffer, 0, size, request());
            case 7 -> endpoint.stream().receiveFully(buffer, 0, size, request());
            case 8 -> remote.put(buffer, 0, size, 0, request());
            case 9 -> remote.putWithData(buffer, 0, size, 0, 1, request());
            case 10 -> remote.get(buffer, 0, size, 0, request());
            case 11 -> remote.fetch(Atomic.ADD_32, 0, 1, request());
            case 12 -> remote.update(Atomic.XOR_64, 0, 1, request());
            case 13 -> endpoint.flush(request());
            case 14 -> endpoint.fence();
            case 15 -> endpoint.close();
            case 16 -> region.close();
            case 17 -> (size % 2 == 0 ? fabric.inbound : fabric.outbound).toggleRoom();
            case 18 -> {
                TaggedMessage claimed = size < 0x80 ? worker.claim(tag, 1) : null;
                if (size >= 0x80) {
                    readBatch();
                }
                if (claimed != null) {
                    claimed.receive(buffer, 0, size, request());
                }
            }
            default -> {
                if (!requests.isEmpty()) {
                    requests.get(size % requests.size()).cancel();
                }
            }
        }
    }

    private boolean readBatch() {
        try {
            int count = batch.read();
            for (int index = 0; index < count; index++) {
                Check.that(batch.next() && batch.offset() + batch.length() <= 512, "a message lies in its batch");
            }
            Check.that(!batch.next(), "a batch has as many messages as it says");
            return count > 0;
        } catch (WeftException tooLong) {
            Check.that(tooLong.status().equals(Status.LIMIT_EXCEEDED), "only a long message is refused");
            return false;
        }
    }

    /** Builds a body from fields that a real peer might know, and from raw bytes. */
    private byte[] body() {
        ByteBuffer body = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
        for (int fields = input.next() % 12; fields > 0; fields--) {
            int kind = input.next();
            List<Long> words = (kind & 8) == 0 ? fabric.inbound.words : fabric.outbound.words;
            switch (kind % 8) {
                case 0 -> body.putLong(input.next());
                case 1 -> body.putLong(input.number(8));
                case 2 -> body.putLong(words.get(input.next() % words.size()));
                case 3 -> body.putLong(region.address() + (byte) input.next() * 4L);
                case 4 -> body.putInt(input.next());
                case 5 -> body.put((byte) input.next());
                case 6 -> body.putLong(input.number(2));
                default -> body.position(body.position() + input.next());
            }
        }
        return Arrays.copyOf(body.array(), body.position());
    }

    private Request request() {
        Request request = worker.newRequest().countIn(completions);
        requests.add(request);
        return request;
    }
}
