package dev.weft.examples;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.ActiveMessage;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.EndpointOptions;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.WorkerGroup;
import dev.weft.WorkerThread;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * A key-value service on four workers, which drains when its process is told to end. A request's header has its number and a
 * version, and its data is {@code KEY=VALUE}. The highest version of a key wins, so a put that arrives after its deadline never
 * replaces a newer one. A get is a put of version 0.
 */
public final class KeyValueService {
    private static final int REQUEST = 1;
    private static final int REPLY = 2;

    /** The replies to so many calls stay below the high water mark. */
    private static final int MOST_UNANSWERED = 512;

    private static final EndpointOptions OPTIONS = EndpointOptions.DEFAULT.withLivenessTimeout(Duration.ofSeconds(10));

    private record Entry(long version, String value) {}

    private static final Entry ABSENT = new Entry(0, "");

    private final Map<String, Entry> table = new ConcurrentHashMap<>();

    private KeyValueService() {}

    public static void main(String[] args) throws InterruptedException {
        if (args.length != 3 || !args[0].equals("server")) {
            System.err.println("Usage: KeyValueService server HOST PORT");
            System.exit(2);
        }
        KeyValueService service = new KeyValueService();
        WorkerGroup group =
                WorkerGroup.start(Context.open(), 4, worker -> worker.onActiveMessage(REQUEST, service::serve));
        InetSocketAddress address = group.listen(new InetSocketAddress(args[1], Integer.parseInt(args[2])), OPTIONS);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            IO.println("Drained: " + group.drain(Duration.ofSeconds(10)));
            group.close();
        }));
        IO.println("Listening on port " + address.getPort());
        Thread.currentThread().join();
    }

    private void serve(ActiveMessage request) {
        Endpoint client = request.replyEndpoint();
        if (client != null && (!client.isWritable() || !request.isDataHere())) {
            client.abort(); // It does not read its replies, or sends too much at once.
        } else if (client != null) {
            String[] parts = text(request).split("=", 2);
            Entry offered = new Entry(request.header().getAtIndex(JAVA_LONG, 1), parts[1]);
            Entry latest = offered.version == 0
                    ? table.getOrDefault(parts[0], ABSENT)
                    : table.merge(parts[0], offered, (old, _) -> old.version < offered.version ? offered : old);
            client.sendActive(REPLY, words(request.header().get(JAVA_LONG, 0)), bytes(latest.value));
        }
    }

    private static MemorySegment words(long... values) {
        return MemorySegment.ofArray(values);
    }

    private static MemorySegment bytes(String text) {
        return MemorySegment.ofArray(text.getBytes(UTF_8));
    }

    private static String text(ActiveMessage message) {
        return new String(message.data().toArray(JAVA_BYTE), UTF_8);
    }

    /**
     * Any number of threads may share a client. A call that fails with {@link Status#REJECTED} has had no effect, and can go to
     * another server. After any other failure, a put may or may not have.
     */
    public static final class Client implements AutoCloseable {
        private record Call(long version, MemorySegment data, CompletableFuture<String> reply) {}

        private final WorkerThread thread;
        private final Endpoint server;

        // Only the worker's thread touches these.
        private final SequencedSet<Call> unsent = new LinkedHashSet<>();
        private final Map<Long, Call> unanswered = new HashMap<>();
        private long sent;
        private boolean stopping;

        public Client(Context context, InetSocketAddress address) {
            Worker worker = context.newWorker();
            server = worker.connect(address, OPTIONS);
            worker.onActiveMessage(REPLY, reply -> {
                Call call =
                        Objects.requireNonNull(unanswered.remove(reply.header().get(JAVA_LONG, 0)));
                call.reply.complete(text(reply));
                advance();
            });
            server.onWritable(this::advance);
            server.onDrain(this::stop);
            server.onDisconnect(this::fail);
            thread = WorkerThread.start(worker);
        }

        public String get(String key, Duration deadline) {
            return put(key, "", 0, deadline);
        }

        /** Blocks, and returns the key's latest value. A failure is the cause of a {@code CompletionException}. */
        public String put(String key, String value, long version, Duration deadline) {
            Call call = new Call(version, bytes(key + "=" + value), new CompletableFuture<>());
            if (key.contains("=") || call.data.byteSize() > Endpoint.MAX_IMMEDIATE_LENGTH - 2 * Long.BYTES) {
                throw new IllegalArgumentException("the key has an equals sign, or the entry is too long");
            }
            thread.execute(() -> {
                unsent.add(call);
                advance();
            });
            try {
                return call.reply
                        .orTimeout(deadline.toNanos(), TimeUnit.NANOSECONDS)
                        .join();
            } finally {
                if (call.reply.isCompletedExceptionally()) {
                    thread.execute(() -> unsent.remove(call));
                }
            }
        }

        /** Calls wait here while the server is behind, so that those which expire are never sent. */
        private void advance() {
            stopping |= !server.status().isOk() && !server.status().equals(Status.IN_PROGRESS);
            while (!unsent.isEmpty()) {
                Call call = unsent.getFirst();
                if (stopping) {
                    call.reply.completeExceptionally(new WeftException(Status.REJECTED));
                } else if (unanswered.size() < MOST_UNANSWERED
                        && server.trySendActive(REQUEST, words(sent, call.version), call.data)) {
                    unanswered.put(sent++, call);
                } else {
                    return;
                }
                unsent.removeFirst();
            }
            if (stopping && unanswered.isEmpty()) {
                server.close();
            }
        }

        private void stop() {
            stopping = true;
            advance();
        }

        private void fail(Status reason) {
            long handled = server.handledActiveMessages().orElse(sent);
            unanswered.forEach((number, call) ->
                    call.reply.completeExceptionally(new WeftException(number < handled ? reason : Status.REJECTED)));
            unanswered.clear();
            stop();
        }

        @Override
        public void close() {
            thread.close();
        }
    }
}
