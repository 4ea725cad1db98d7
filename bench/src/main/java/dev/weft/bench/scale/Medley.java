package dev.weft.bench.scale;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Every kind of operation and buffer on three transports, often enough to fill the JIT's profiles as a large program would. */
final class Medley {
    private static final int ROUNDS = 200;
    private static final int LARGEST = 300_000;
    private static final int ROUNDS_PER_LARGEST = 20;
    private static final List<Integer> SIZES = List.of(8, 100, 2000, 20_000);
    private static final long TAG = 7;
    private static final int ID = 7;

    private final Duo duo;
    private final List<RemoteRegion> regions;
    private final Queue<Request> fetches = new ArrayDeque<>();
    private MemorySegment target = MemorySegment.NULL;

    private Medley(Context context, Duo duo) {
        this.duo = duo;
        regions = Stream.of(
                        context.allocate(LARGEST, Access.ALL),
                        context.register(Arena.ofAuto().allocate(LARGEST, Long.BYTES), Access.ALL))
                .map(Region::key)
                .map(key -> duo.outward.remoteRegion(key))
                .toList();
        duo.far.onActiveMessage(ID, message -> fetches.add(message.receive(target)));
    }

    static void play() {
        try (Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared();
                Context self = open("self");
                Context mailbox = open("mailbox");
                Context tcp = open("tcp")) {
            List<Supplier<MemorySegment>> kinds = List.of(
                    () -> MemorySegment.ofArray(new byte[LARGEST]),
                    () -> confined.allocate(LARGEST),
                    () -> MemorySegment.ofArray(new long[LARGEST / Long.BYTES]),
                    () -> shared.allocate(LARGEST),
                    () -> MemorySegment.ofBuffer(ByteBuffer.allocateDirect(LARGEST)));
            List<MemorySegment> sources = kinds.stream().map(Supplier::get).toList();
            List<MemorySegment> targets = kinds.stream().map(Supplier::get).toList();
            Worker alone = self.newWorker();
            List<Medley> parts = List.of(
                    new Medley(self, new Duo(alone, alone)),
                    new Medley(mailbox, new Duo(mailbox)),
                    new Medley(tcp, new Duo(tcp)));
            for (int round = 0; round < ROUNDS; round++) {
                for (int kind = 0; kind < kinds.size(); kind++) {
                    int size = round % ROUNDS_PER_LARGEST == 0 ? LARGEST : SIZES.get(round % SIZES.size());
                    MemorySegment source = sources.get(kind).asSlice(0, size);
                    MemorySegment target =
                            targets.get((kind + round) % kinds.size()).asSlice(0, size);
                    parts.forEach(part -> part.playOnce(source, target));
                }
            }
        }
    }

    private static Context open(String transport) {
        return Context.open(Config.fromEnvironment().with("UCX_TLS", transport));
    }

    private void playOnce(MemorySegment source, MemorySegment into) {
        target = into;
        awaitBoth(duo.far.receive(target, TAG), duo.outward.send(source, TAG));
        awaitBoth(duo.far.receive(target, TAG), duo.outward.sendSync(source, TAG));
        awaitBoth(
                duo.homeward.stream().receiveFully(target), duo.outward.stream().send(source));

        Request unexpected = duo.outward.send(source, TAG);
        Request anyTag = duo.far.newRequest();
        duo.await(() -> duo.far.probe(TAG, Worker.MASK_EXACT, anyTag));
        duo.far.receive(target, 0, target.byteSize(), 0, Worker.MASK_ANY, anyTag);
        awaitBoth(anyTag, unexpected);

        Request active = duo.outward.sendActive(ID, source.asSlice(0, Long.BYTES), source);
        duo.await(() -> !fetches.isEmpty());
        awaitBoth(fetches.remove(), active);

        for (RemoteRegion region : regions) {
            awaitBoth(region.put(source, 0), region.get(target, 0));
            awaitBoth(region.fetch(Atomic.ADD_64, 0, 1), duo.outward.flush());
        }
    }

    private void awaitBoth(Request one, Request other) {
        duo.await(one);
        duo.await(other);
    }
}
