package dev.weft.examples;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.TaggedMessage;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A hash table that clients read by one-sided gets. The server hands out the key to its memory, and runs no code of its
 * own for a lookup. Each slot is empty or holds {@code KEY=VALUE} and a zero byte; a collision takes the next slot.
 */
public final class KeyValue {
    private static final long REGION_KEY = 1;
    private static final int SLOT_BYTES = 256;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private KeyValue() {}

    public static void main(String[] args) {
        if (args.length < 4 || !List.of("server", "client").contains(args[0])) {
            System.err.println("Usage: KeyValue server HOST PORT KEY=VALUE... | client HOST PORT KEY...");
            System.exit(2);
        }
        InetSocketAddress address = new InetSocketAddress(args[1], Integer.parseInt(args[2]));
        List<String> items = List.of(args).subList(3, args.length);
        try (Context context = Context.open()) {
            if (args[0].equals("server")) {
                server(context, address, items);
            } else {
                client(context.newWorker(), address, items);
            }
        }
    }

    private static void server(Context context, InetSocketAddress address, List<String> entries) {
        // Half of the slots stay empty, so every search ends soon.
        Region table = context.allocate(2L * entries.size() * SLOT_BYTES, Access.READ);
        entries.forEach(entry -> insert(table.memory(), entry));

        Worker worker = context.newWorker();
        MemorySegment regionKey = MemorySegment.ofArray(table.key());
        Listener listener = worker.listen(address, request -> {
            Endpoint client = worker.accept(request);
            client.onDisconnect(_ -> client.abort());
            client.send(regionKey, REGION_KEY);
        });
        IO.println("Listening on port " + listener.address().getPort());
        while (true) {
            // This accepts clients, and serves the gets of those that cannot map the table.
            worker.awaitProgress(TIMEOUT);
            discardTaggedMessages(worker);
        }
    }

    /** This server posts no tagged receive, so a tagged message from a faulty client would be held for ever. */
    private static void discardTaggedMessages(Worker worker) {
        for (TaggedMessage stray; (stray = worker.claim(0, Worker.MASK_ANY)) != null; ) {
            stray.receive(MemorySegment.NULL);
        }
    }

    private static void insert(MemorySegment table, String entry) {
        int equals = entry.indexOf('=');
        if (equals < 0 || entry.getBytes(StandardCharsets.UTF_8).length >= SLOT_BYTES) {
            throw new IllegalArgumentException(entry + " is not KEY=VALUE in under " + SLOT_BYTES + " bytes");
        }
        String key = entry.substring(0, equals);
        long offset = firstSlot(key, table.byteSize());
        while (isTakenByAnother(table.getString(offset), key)) {
            offset = (offset + SLOT_BYTES) % table.byteSize();
        }
        table.setString(offset, entry);
    }

    private static void client(Worker worker, InetSocketAddress address, List<String> keys) {
        Endpoint server = worker.connect(address);
        server.flush().await(TIMEOUT); // Waits for the connection, and throws if it fails.
        byte[] regionKey = new byte[1024];
        long length = worker.receive(MemorySegment.ofArray(regionKey), REGION_KEY)
                .await(TIMEOUT)
                .length();

        try (RemoteRegion table = server.remoteRegion(Arrays.copyOf(regionKey, (int) length))) {
            for (String key : keys) {
                IO.println(lookUp(table, key).orElse(key + " is absent"));
            }
        }
        server.close().await(TIMEOUT);
    }

    private static Optional<String> lookUp(RemoteRegion table, String key) {
        MemorySegment slot = MemorySegment.ofArray(new byte[SLOT_BYTES]);
        for (long offset = firstSlot(key, table.length()); ; offset = (offset + SLOT_BYTES) % table.length()) {
            table.get(slot, offset).await(TIMEOUT);
            String entry = slot.getString(0);
            if (!isTakenByAnother(entry, key)) {
                return entry.isEmpty() ? Optional.empty() : Optional.of(entry);
            }
        }
    }

    private static long firstSlot(String key, long tableBytes) {
        return Math.floorMod((long) key.hashCode(), tableBytes / SLOT_BYTES) * SLOT_BYTES;
    }

    private static boolean isTakenByAnother(String entry, String key) {
        return !entry.isEmpty() && !entry.startsWith(key + "=");
    }
}
