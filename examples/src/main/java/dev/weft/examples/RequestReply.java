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
 * Request and reply by active messages: the server turns text into capitals. Each header holds a call's number, so a
 * client can have many calls under way.
 */
public final class RequestReply {
    private static final int REQUEST = 1;
    private static final int REPLY = 2;
    private static final int LONGEST_TEXT = 1 << 20;
    private static final int CALL_OVERHEAD = 256;
    private static final int MOST_OPEN_BYTES = 32 << 20;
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
            Map<Endpoint, Long> openBytes = new HashMap<>();
            worker.onActiveMessage(REQUEST, message -> serve(message, openBytes));
            Listener listener = worker.listen(address, request -> {
                Endpoint client = worker.accept(request);
                openBytes.put(client, 0L);
                client.onDisconnect(_ -> drop(client, openBytes));
            });
            IO.println("Listening on port " + listener.address().getPort());
            while (true) {
                worker.awaitProgress(TIMEOUT);
                discardTaggedMessages(worker);
            }
        }
    }

    /** A call holds memory until its reply has left, so a client that never takes its replies has to go. */
    private static void serve(ActiveMessage message, Map<Endpoint, Long> openBytes) {
        Endpoint client = message.replyEndpoint();
        if (client == null || !openBytes.containsKey(client)) {
            return;
        }
        long cost = CALL_OVERHEAD + Math.min(message.length(), LONGEST_TEXT);
        if (openBytes.merge(client, cost, Long::sum) > MOST_OPEN_BYTES) {
            drop(client, openBytes);
            return;
        }
        read(
                message,
                (call, text) -> send(client, REPLY, call, text.toUpperCase(Locale.ROOT))
                        .onCompletion(_ -> openBytes.computeIfPresent(client, (_, bytes) -> bytes - cost)));
    }

    private static void drop(Endpoint client, Map<Endpoint, Long> openBytes) {
        openBytes.remove(client);
        client.abort();
    }

    /** This server receives no tagged message, so any that a confused client sends would stay for ever. */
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
            server.flush().await(TIMEOUT); // Connected, or else it throws the reason.
            for (int call = 0; call < texts.size(); call++) {
                send(server, REQUEST, call, texts.get(call));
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

    /** A handler may send but not wait, so each message gets arrays of its own. */
    private static Request send(Endpoint peer, int id, int call, String text) {
        return peer.sendActive(
                id, MemorySegment.ofArray(new int[] {call}), MemorySegment.ofArray(text.getBytes(UTF_8)));
    }

    /** Small data came with the message and large data is still with the sender; {@code receive} serves both. */
    private static void read(ActiveMessage message, BiConsumer<Integer, String> reader) {
        if (message.headerLength() != Integer.BYTES || message.length() > LONGEST_TEXT) {
            message.reject(Status.REJECTED);
            return;
        }
        int call = message.header().get(JAVA_INT_UNALIGNED, 0);
        byte[] bytes = new byte[(int) message.length()];
        message.receive(MemorySegment.ofArray(bytes)).onCompletion(received -> {
            if (received.status().isOk()) {
                reader.accept(call, new String(bytes, UTF_8));
            }
        });
    }
}
