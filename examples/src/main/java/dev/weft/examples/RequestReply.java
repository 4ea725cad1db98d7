package dev.weft.examples;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.ActiveMessage;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.TaggedMessage;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * Request and reply by active messages: the server turns text into capitals. Each header holds a request id, so a
 * client can have many requests in flight.
 */
public final class RequestReply {
    private static final int REQUEST = 1;
    private static final int REPLY = 2;
    private static final int MAX_TEXT_BYTES = 1 << 20;
    private static final int REQUEST_OVERHEAD_BYTES = 256;
    private static final int MAX_PENDING_BYTES = 32 << 20;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private RequestReply() {}

    public static void main(String[] args) {
        if (args.length == 3 && args[0].equals("server")) {
            server(new InetSocketAddress(args[1], Integer.parseInt(args[2])));
        } else if (args.length > 3 && args[0].equals("client")) {
            List<String> texts = List.of(args).subList(3, args.length);
            client(new InetSocketAddress(args[1], Integer.parseInt(args[2])), texts);
        } else {
            System.err.println("Usage: RequestReply server HOST PORT | client HOST PORT TEXT...");
            System.exit(2);
        }
    }

    static void server(InetSocketAddress address) {
        try (Context context = Context.open()) {
            Worker worker = context.newWorker();
            Map<Endpoint, Long> pendingBytes = new HashMap<>();
            worker.onActiveMessage(REQUEST, message -> serve(message, pendingBytes));
            Listener listener = worker.listen(address, request -> {
                Endpoint client = worker.accept(request);
                pendingBytes.put(client, 0L);
                client.onDisconnect(_ -> drop(client, pendingBytes));
            });
            IO.println("Listening on port " + listener.address().getPort());
            while (true) {
                worker.awaitProgress(TIMEOUT);
                discardTaggedMessages(worker);
            }
        }
    }

    /** A request holds memory until its reply is sent, so a client that never takes its replies is disconnected. */
    private static void serve(ActiveMessage message, Map<Endpoint, Long> pendingBytes) {
        Endpoint client = message.replyEndpoint();
        if (client == null || !pendingBytes.containsKey(client)) {
            return;
        }
        long cost = REQUEST_OVERHEAD_BYTES + Math.min(message.length(), MAX_TEXT_BYTES);
        if (pendingBytes.merge(client, cost, Long::sum) > MAX_PENDING_BYTES) {
            drop(client, pendingBytes);
            return;
        }
        read(
                message,
                (requestId, text) -> send(client, REPLY, requestId, text.toUpperCase(Locale.ROOT))
                        .onCompletion(_ -> pendingBytes.computeIfPresent(client, (_, bytes) -> bytes - cost)));
    }

    private static void drop(Endpoint client, Map<Endpoint, Long> pendingBytes) {
        pendingBytes.remove(client);
        client.abort();
    }

    /** This server posts no tagged receive, so a tagged message from a faulty client would be held for ever. */
    private static void discardTaggedMessages(Worker worker) {
        for (TaggedMessage stray; (stray = worker.claim(0, Worker.MASK_ANY)) != null; ) {
            stray.receive(MemorySegment.NULL);
        }
    }

    static void client(InetSocketAddress address, List<String> texts) {
        try (Context context = Context.open()) {
            Worker worker = context.newWorker();
            Map<Integer, String> replies = new TreeMap<>();
            worker.onActiveMessage(REPLY, message -> read(message, replies::put));

            Endpoint server = worker.connect(address);
            server.flush().await(TIMEOUT); // Waits for the connection, and throws if it fails.
            for (int requestId = 0; requestId < texts.size(); requestId++) {
                send(server, REQUEST, requestId, texts.get(requestId));
            }
            worker.await(
                    () -> replies.size() == texts.size() || !server.status().isOk(), TIMEOUT);
            if (replies.size() < texts.size()) {
                throw new WeftException(server.status().isOk() ? Status.TIMED_OUT : server.status());
            }
            replies.values().forEach(IO::println);
            server.close().await(TIMEOUT);
        }
    }

    /** A handler cannot wait for a send to free its buffer, so each message gets arrays of its own. */
    private static Request send(Endpoint peer, int id, int requestId, String text) {
        return peer.sendActive(
                id, MemorySegment.ofArray(new int[] {requestId}), MemorySegment.ofArray(text.getBytes(UTF_8)));
    }

    /** Small data arrives with the message and large data waits at the sender; {@code receive} handles both. */
    private static void read(ActiveMessage message, BiConsumer<Integer, String> reader) {
        if (message.headerLength() != Integer.BYTES || message.length() > MAX_TEXT_BYTES) {
            message.reject(Status.REJECTED);
            return;
        }
        int requestId = message.header().get(JAVA_INT_UNALIGNED, 0);
        byte[] bytes = new byte[(int) message.length()];
        message.receive(MemorySegment.ofArray(bytes)).onCompletion(received -> {
            if (received.status().isOk()) {
                reader.accept(requestId, new String(bytes, UTF_8));
            }
        });
    }
}
