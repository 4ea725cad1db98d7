package dev.weft.network;

import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeSet;

/**
 * A worker in a child JVM. It obeys commands on its standard input, accepts every connection, checks every message, and
 * prints what happens. It sleeps whenever it has nothing to do.
 */
public final class ScriptedPeer {
    private static final int LONGEST = 1 << 20;
    private static final int WINDOW = 16;
    private static final int FLOWING = 50;
    private static final long PING = -1;
    private static final long LAST = -2;

    private final Context context = Context.open();
    private final Worker worker = context.newWorker();
    private final List<Endpoint> endpoints = new ArrayList<>();
    private final MemorySegment noise = Arena.ofAuto().allocate(2L * LONGEST);
    private final MemorySegment inbox = Arena.ofAuto().allocate(LONGEST);
    private int streamLimit;
    private long sent;
    private long received;
    private boolean quit;

    private ScriptedPeer() {
        byte[] bytes = new byte[2 * LONGEST];
        new Random(1).nextBytes(bytes);
        noise.copyFrom(MemorySegment.ofArray(bytes));
    }

    public static void main(String[] arguments) {
        ScriptedPeer peer = new ScriptedPeer();
        peer.worker.receive(
                peer.inbox,
                0,
                LONGEST,
                0,
                Worker.MASK_ANY,
                peer.worker.newRequest().onCompletion(peer::check));
        Thread.ofPlatform().daemon().start(() -> {
            for (String line = IO.readln(); line != null; line = IO.readln()) {
                String[] words = line.split(" ", -1);
                peer.worker.execute(() -> peer.obey(words));
            }
            peer.worker.execute(() -> peer.quit = true);
        });
        peer.worker.await(() -> peer.quit, Duration.ofHours(1));
    }

    private void obey(String[] words) {
        try {
            switch (words[0]) {
                case "devices" -> {
                    context.devices()
                            .forEach(device -> IO.println(
                                    device.name() + ": " + device.problem().orElse("usable")));
                }
                case "listen" -> {
                    Listener listener =
                            worker.listen(socketAddress(words[1], "0"), request -> watch(worker.accept(request)));
                    IO.println("listening " + listener.address().getPort());
                }
                case "address" -> IO.println("address " + worker.address());
                case "connect" -> ping(watch(worker.connect(socketAddress(words[1], words[2]))));
                case "connect-address" ->
                    ping(watch(worker.connect(WorkerAddress.of(HexFormat.of().parseHex(words[1])))));
                case "ping" -> ping(endpoints.getFirst());
                case "abort" -> {
                    while (endpoints.size() > Integer.parseInt(words[1])) {
                        endpoints.removeLast().abort();
                    }
                }
                case "stream" -> {
                    streamLimit = Integer.parseInt(words[1]);
                    for (int slot = 0; slot < WINDOW; slot++) {
                        sendNext(worker.newRequest().onCompletion(this::sendNext));
                    }
                }
                case "stop" -> {
                    streamLimit = 0;
                    endpoints.getFirst().send(MemorySegment.NULL, LAST);
                    IO.println("sent " + sent);
                }
                case "finish" -> sendCloseAndHalt(Integer.parseInt(words[1]));
                default -> throw new IllegalArgumentException("no command is called " + words[0]);
            }
        } catch (WeftException failure) {
            IO.println("answer " + failure.status());
        }
    }

    private void sendCloseAndHalt(int count) {
        streamLimit = 8192;
        while (sent < count) {
            sendNext(worker.newRequest());
        }
        endpoints.getFirst().send(MemorySegment.NULL, LAST);
        IO.println("closing");
        endpoints
                .getFirst()
                .close()
                .onCompletion(done -> Runtime.getRuntime().halt(done.status().code()));
    }

    private Endpoint watch(Endpoint endpoint) {
        endpoints.add(endpoint);
        endpoint.onDisconnect(status -> IO.println("failed " + status));
        return endpoint;
    }

    private void ping(Endpoint endpoint) {
        // On a lossy link a second socket can be faster, so only the kinds of lane are told.
        Request request = worker.newRequest()
                .onCompletion(done -> IO.println("answer " + done.status() + " " + new TreeSet<>(endpoint.lanes())));
        endpoint.sendSync(noise, 0, 0, PING, request);
    }

    /** A message's tag is its number, which also decides its length and where in the noise it starts. */
    private void sendNext(Request request) {
        Endpoint endpoint = endpoints.getFirst();
        if (streamLimit > 0 && endpoint.status().code() >= 0) {
            long number = sent++;
            endpoint.send(noise, number % LONGEST, new SplittableRandom(number).nextInt(streamLimit), number, request);
        }
    }

    private void check(Request request) {
        if (!request.status().isOk()) {
            IO.println("broken " + request.status());
        } else if (request.tag() == LAST) {
            IO.println("received " + received);
        } else if (request.tag() != PING) {
            long start = received % LONGEST;
            if (request.tag() != received
                    || MemorySegment.mismatch(inbox, 0, request.length(), noise, start, start + request.length())
                            >= 0) {
                IO.println("received a wrong message in place of number " + received);
            }
            if (++received == FLOWING) {
                IO.println("flowing");
            }
        }
        worker.receive(inbox, 0, LONGEST, 0, Worker.MASK_ANY, request);
    }

    private static InetSocketAddress socketAddress(String host, String port) {
        return new InetSocketAddress(InetAddress.ofLiteral(host), Integer.parseInt(port));
    }
}
