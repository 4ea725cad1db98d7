package dev.weft.bench.scale;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Many items of one kind on a pair of workers. */
public abstract class Load {
    /** Pairs of endpoints, which connect, carry a message each way, and close. */
    public static final String ENDPOINTS = "endpoints";

    /** Receives with a tag each, which are posted and then matched, the last first. */
    public static final String POSTED = "receives";

    /** Messages with a tag each, which wait and then are received, the last first. */
    public static final String WAITING = "messages";

    /** The bytes of one message, which waits and then is received. */
    public static final String BYTES = "bytes";

    public static final List<String> TESTS = List.of(ENDPOINTS, POSTED, WAITING, BYTES);

    /** Enough to have an endpoint use its buffers. */
    private static final int GREETING_BYTES = 16 << 10;

    final Duo duo;
    final int count;
    final MemorySegment buffer;

    private Load(Duo duo, int count, MemorySegment buffer) {
        this.duo = duo;
        this.count = count;
        this.buffer = buffer;
    }

    static long bufferSize(String test, int count) {
        return switch (test) {
            case BYTES -> 2L * count;
            case ENDPOINTS -> GREETING_BYTES;
            default -> Long.BYTES;
        };
    }

    static Load of(String test, Duo duo, int count, MemorySegment buffer) {
        return switch (test) {
            case ENDPOINTS -> new Endpoints(duo, count, buffer);
            case POSTED -> new Posted(duo, count, buffer);
            case WAITING -> new Waiting(duo, count, buffer);
            case BYTES -> new Bytes(duo, count, buffer);
            default -> throw new IllegalArgumentException("there is no load '" + test + "'");
        };
    }

    /** Has the workers hold all the items. */
    abstract void fill();

    /** Brings each item to its end. */
    abstract void drain();

    final void awaitArrival(long tag) {
        Request found = duo.far.newRequest();
        duo.await(() -> duo.far.probe(tag, Worker.MASK_EXACT, found));
    }

    private static final class Endpoints extends Load {
        private final List<Endpoint> endpoints = new ArrayList<>();

        Endpoints(Duo duo, int count, MemorySegment buffer) {
            super(duo, count, buffer);
        }

        @Override
        void fill() {
            for (int index = 0; index < count; index++) {
                connect(duo.near, duo.far);
                connect(duo.far, duo.near);
            }
        }

        @Override
        void drain() {
            for (int index = 0; index < endpoints.size(); index += 2) {
                duo.await(endpoints.get(index).close());
                endpoints.get(index + 1).abort();
            }
        }

        private void connect(Worker from, Worker to) {
            endpoints.add(from.connect(to.address()));
            Request sent = endpoints.getLast().send(buffer, 0);
            duo.await(to.receive(buffer, 0));
            duo.await(sent);
        }
    }

    private static final class Posted extends Load {
        private final List<Request> receives = new ArrayList<>();

        Posted(Duo duo, int count, MemorySegment buffer) {
            super(duo, count, buffer);
        }

        @Override
        void fill() {
            for (int tag = 0; tag < count; tag++) {
                receives.add(duo.far.receive(buffer, tag));
            }
        }

        @Override
        void drain() {
            for (int tag = count - 1; tag >= 0; tag--) {
                duo.await(duo.outward.send(buffer, tag));
            }
            receives.forEach(duo::await);
        }
    }

    private static final class Waiting extends Load {
        Waiting(Duo duo, int count, MemorySegment buffer) {
            super(duo, count, buffer);
        }

        @Override
        void fill() {
            for (int tag = 0; tag < count; tag++) {
                duo.await(duo.outward.send(buffer, tag));
            }
            awaitArrival(count - 1);
        }

        @Override
        void drain() {
            for (int tag = count - 1; tag >= 0; tag--) {
                duo.await(duo.far.receive(buffer, tag));
            }
        }
    }

    private static final class Bytes extends Load {
        private final Request send = duo.near.newRequest();

        Bytes(Duo duo, int count, MemorySegment buffer) {
            super(duo, count, buffer);
        }

        @Override
        void fill() {
            duo.outward.send(buffer, 0, count, 0, send);
            awaitArrival(0);
        }

        @Override
        void drain() {
            duo.await(duo.far.receive(buffer.asSlice(count), 0));
            duo.await(send);
        }
    }
}
