package dev.weft.bench.peer;

import dev.weft.Atomic;
import dev.weft.Endpoint;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts, gets or atomics on the server's region, through each peer's endpoint in rotation. */
abstract class RemoteAccesses implements OneSided {
    final RemoteRegion[] remote;
    final Request[] requests;
    final Request extra;
    final long size;
    final Payload payload;
    final MemorySegment local;
    final boolean isSerial;
    final boolean isShortForm;
    final MemorySegment[] slots;

    /** How many operations have started. */
    long count;

    private final Worker worker;
    private int nextSlot;

    private RemoteAccesses(WeftLink link, Traffic traffic) {
        worker = link.worker();
        remote = link.openRemoteRegions();
        requests = link.newRequests(traffic.window());
        extra = worker.newRequest();
        size = traffic.size();
        payload = new Payload(traffic.size());
        local = traffic.allocateWindow();
        isSerial = traffic.isSerial();
        isShortForm = traffic.has("short");
        slots = traffic.slots(local);
    }

    static OneSided of(WeftLink link, Traffic traffic) {
        return switch (traffic.subject()) {
            case "put" -> traffic.number("ranges", 0) > 0 ? new RangePuts(link, traffic) : new Puts(link, traffic);
            case "get" -> new Gets(link, traffic);
            case "add", "fetch_add", "compare_swap" -> new Atomics(link, traffic);
            default -> throw new IllegalArgumentException("the core API cannot run " + traffic.operation());
        };
    }

    /** Starts an operation in a slot whose last one is done. */
    abstract void start(int slot, int peer);

    /** Checks the outcome, once all operations have taken effect. */
    abstract void checkAll();

    @Override
    public final void startNext() {
        int slot = nextSlot;
        if (!WeftMessenger.hasSucceeded(requests[slot])) {
            await(requests[slot]);
        }
        start(slot, (int) count & (remote.length - 1));
        count++;
        nextSlot = slot + 1 == requests.length ? 0 : slot + 1;
    }

    @Override
    public final void finishAll() {
        worker.flush(extra);
        await(extra);
        checkAll();
    }

    final void await(Request request) {
        while (!WeftMessenger.hasSucceeded(request)) {
            worker.progress();
        }
    }

    /** One at a time, each put is flushed. The last one is read back. */
    private static final class Puts extends RemoteAccesses {
        private final Endpoint[] endpoints;
        private final boolean fences;
        private final long end;
        private long place;

        Puts(WeftLink link, Traffic traffic) {
            super(link, traffic);
            endpoints = link.endpoints().toArray(Endpoint[]::new);
            fences = traffic.has("fence");
            end = traffic.regionSize();
        }

        @Override
        void start(int slot, int peer) {
            place = place + size == end ? 0 : place + size;
            payload.write(local, slot * size, false);
            if (isShortForm) {
                requests[slot] = remote[peer].put(slots[slot], place);
            } else {
                remote[peer].put(local, slot * size, size, place, requests[slot]);
            }
            if (fences) {
                endpoints[peer].fence();
            }
            if (isSerial) {
                endpoints[peer].flush(extra);
                await(extra);
            }
        }

        @Override
        void checkAll() {
            Stream.of(requests).forEach(this::await);
            remote[0].get(local, 0, size, place, extra);
            await(extra);
            payload.check(local, 0, count);
        }
    }

    /** Checks each get before its slot is used again. */
    private static final class Gets extends RemoteAccesses {
        private final int[] expected = new int[requests.length];
        private final int places;
        private int place;

        Gets(WeftLink link, Traffic traffic) {
            super(link, traffic);
            places = (int) (traffic.regionSize() / size);
        }

        @Override
        void start(int slot, int peer) {
            check(slot);
            if (isShortForm) {
                requests[slot] = remote[peer].get(slots[slot], place * size);
            } else {
                remote[peer].get(local, slot * size, size, place * size, requests[slot]);
            }
            expected[slot] = place + 1;
            place = place + 1 == places ? 0 : place + 1;
        }

        @Override
        void checkAll() {
            IntStream.range(0, requests.length).forEach(this::check);
        }

        private void check(int slot) {
            if (expected[slot] != 0) {
                payload.check(local, slot * size, expected[slot]);
            }
        }
    }

    /** Each operation adds one to the same word, which so ends up as their number. */
    private static final class Atomics extends RemoteAccesses {
        private final boolean fetches;
        private final boolean compares;

        Atomics(WeftLink link, Traffic traffic) {
            super(link, traffic);
            fetches = traffic.subject().equals("fetch_add");
            compares = traffic.subject().equals("compare_swap");
        }

        @Override
        void start(int slot, int peer) {
            if (compares) {
                remote[peer].compareAndSwap64(0, count, count + 1, requests[slot]);
            } else if (fetches) {
                remote[peer].fetch(Atomic.ADD_64, 0, 1, requests[slot]);
            } else if (isShortForm) {
                requests[slot] = remote[peer].update(Atomic.ADD_64, 0, 1);
            } else {
                remote[peer].update(Atomic.ADD_64, 0, 1, requests[slot]);
            }
        }

        @Override
        void checkAll() {
            remote[0].fetch(Atomic.ADD_64, 0, 0, extra);
            await(extra);
            if (extra.value() != count) {
                throw new IllegalStateException(count + " atomics added up to " + extra.value());
            }
        }
    }
}
