package dev.weft.network;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Sends or receives a stream of long, checked messages, and answers questions about it on its standard input. */
final class BulkPeer {
    private static final int LENGTH = 1 << 20;
    private static final int WINDOW = 8;

    private final Worker worker = Context.open().newWorker();
    private final List<MemorySegment> buffers = new ArrayList<>();
    private final ArrayDeque<Request> window = new ArrayDeque<>();
    private Endpoint endpoint;
    private boolean sending;
    private boolean receiving;
    private long started;
    private long finished;
    private long finishedNanos;
    private long longestPauseNanos;

    private BulkPeer() {
        for (int index = 0; index < WINDOW; index++) {
            buffers.add(Arena.ofAuto().allocate(LENGTH, Long.BYTES));
        }
    }

    public static void main(String[] arguments) {
        BulkPeer peer = new BulkPeer();
        Thread.ofPlatform().daemon().start(() -> {
            for (String line; (line = IO.readln()) != null; ) {
                String[] words = line.split(" ", -1);
                peer.worker.execute(() -> IO.println("answer " + peer.obey(words)));
            }
            System.exit(0);
        });
        while (true) {
            peer.worker.awaitProgress(Duration.ofSeconds(1));
            peer.advance();
        }
    }

    private Object obey(String[] words) {
        return switch (words[0]) {
            case "listen" ->
                worker.listen(new InetSocketAddress(words[1], 0), request -> endpoint = worker.accept(request))
                        .address()
                        .getPort();
            case "address" -> HexFormat.of().formatHex(worker.address().toBytes());
            case "connect" -> connect(words);
            case "send" -> {
                sending = words[1].equals("y");
                yield sending;
            }
            case "receive" -> {
                receiving = true;
                yield true;
            }
            case "finished" -> finished;
            case "lanes" -> endpoint == null ? 0 : endpoint.lanes().size();
            case "count" -> endpoint.statistics().getOrDefault(words[1], 0L);
            case "pause" -> {
                long millis = TimeUnit.NANOSECONDS.toMillis(longestPauseNanos);
                longestPauseNanos = 0;
                yield millis;
            }
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    private void advance() {
        while (!window.isEmpty() && window.element().isDone()) {
            Request done = window.remove();
            if (!done.status().isOk() || (receiving && (done.tag() != finished || !isIntact(finished)))) {
                IO.println("answer message " + finished + " has tag " + done.tag() + ", is damaged or failed: "
                        + done.status());
                System.exit(1);
            }
            long now = System.nanoTime();
            longestPauseNanos = finished++ == 0 ? 0 : Math.max(longestPauseNanos, now - finishedNanos);
            finishedNanos = now;
        }
        for (; window.size() < WINDOW && (receiving || (sending && endpoint != null)); started++) {
            MemorySegment buffer = buffers.get((int) (started % WINDOW));
            for (int word = 0; sending && word < LENGTH / Long.BYTES; word++) {
                buffer.setAtIndex(ValueLayout.JAVA_LONG, word, started * LENGTH + word);
            }
            window.add(sending ? endpoint.send(buffer, started) : worker.receive(buffer, 0, 0));
        }
    }

    private boolean isIntact(long number) {
        MemorySegment buffer = buffers.get((int) (number % WINDOW));
        return IntStream.range(0, LENGTH / Long.BYTES)
                .allMatch(word -> buffer.getAtIndex(ValueLayout.JAVA_LONG, word) == number * LENGTH + word);
    }

    private Endpoint connect(String[] words) {
        endpoint = words.length > 2
                ? worker.connect(new InetSocketAddress(words[1], Integer.parseInt(words[2])))
                : worker.connect(WorkerAddress.of(HexFormat.of().parseHex(words[1])));
        return endpoint;
    }
}
