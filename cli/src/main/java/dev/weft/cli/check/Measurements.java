package dev.weft.cli.check;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;

/** Measures tagged messages for a fixed time. Only the leader's figures mean anything. */
final class Measurements {
    private static final int SAMPLES = 2048;
    private static final int OUTSTANDING = 8;
    private static final long LAST = -1;

    private final Steps steps;
    private final Buffers buffers;
    private final Endpoint endpoint;
    private final Duration time;

    /** Half a round trip in microseconds, and 2^20 bytes a second, as in perftest. */
    record Figures(double latency, double bandwidth) {}

    private double latency;
    private double bandwidth;

    Measurements(Steps steps, Buffers buffers, Endpoint endpoint) {
        this.steps = steps;
        this.buffers = buffers;
        this.endpoint = endpoint;
        time = steps.timing.measurement();
    }

    Figures measure() {
        steps.run("latency", time, steps.leads ? this::ping : this::pong);
        // The first half warms up.
        for (int half = 0; half < 2; half++) {
            steps.run("bandwidth", time, steps.leads ? this::flood : this::drain);
        }
        return new Figures(latency, bandwidth);
    }

    /** The median is of the last samples, so the earlier ones warm up. */
    private void ping() {
        long tag = buffers.nextSeed();
        MemorySegment word = buffers.pinned.asSlice(0, Long.BYTES);
        Request request = steps.worker().newRequest();
        long[] samples = new long[SAMPLES];
        long count = 0;
        long now = System.nanoTime();
        long end = now + time.toNanos();
        do {
            long before = now;
            word.set(JAVA_LONG, 0, count);
            send(word, tag, request);
            receive(word, tag, request);
            now = System.nanoTime();
            Bytes.checkValue("the answer", word.get(JAVA_LONG, 0), count + 1);
            samples[(int) (count++ % SAMPLES)] = now - before;
        } while (now - end < 0);
        word.set(JAVA_LONG, 0, LAST);
        send(word, tag, request);
        int kept = (int) Math.min(count, SAMPLES);
        Arrays.sort(samples, 0, kept);
        latency = samples[kept / 2] / 2e3;
    }

    private void pong() {
        long tag = buffers.nextSeed();
        MemorySegment word = buffers.pinned.asSlice(0, Long.BYTES);
        Request request = steps.worker().newRequest();
        for (long count = 1; ; count++) {
            receive(word, tag, request);
            if (word.get(JAVA_LONG, 0) == LAST) {
                return;
            }
            word.set(JAVA_LONG, 0, word.get(JAVA_LONG, 0) + 1);
            send(word, tag, request);
            if (count % SAMPLES == 0) {
                steps.check();
            }
        }
    }

    private void send(MemorySegment word, long tag, Request request) {
        endpoint.send(word, 0, Long.BYTES, tag, request);
        steps.await(request);
    }

    private void receive(MemorySegment word, long tag, Request request) {
        endpoint.receive(word, 0, Long.BYTES, tag, Worker.MASK_EXACT, request);
        steps.await(request);
    }

    /** An empty message ends the flow, and the clock stops at the answer to it. */
    private void flood() {
        long seed = buffers.nextSeed();
        buffers.fill(buffers.pinned, seed);
        Queue<Request> sends = new ArrayDeque<>();
        long count = 0;
        long start = System.nanoTime();
        do {
            sends.add(endpoint.send(buffers.pinned, seed));
            // The window opens gradually, so that a slow link is not left with a long backlog.
            if (sends.size() > Math.min(count++ / 2, OUTSTANDING - 1)) {
                steps.await(sends.remove());
            }
        } while (System.nanoTime() - start < time.toNanos() / 2);
        sends.add(endpoint.send(MemorySegment.NULL, seed));
        sends.forEach(steps::await);
        steps.await(endpoint.receive(MemorySegment.ofArray(new byte[1]), seed));
        bandwidth = count * (Buffers.LENGTH / 0x1p20) / ((System.nanoTime() - start) / 1e9);
    }

    /** All the messages are alike, so they can share one buffer. */
    private void drain() {
        long seed = buffers.nextSeed();
        Queue<Request> receives = new ArrayDeque<>();
        do {
            steps.check();
            while (receives.size() < OUTSTANDING) {
                receives.add(endpoint.receive(buffers.pinned, seed));
            }
        } while (steps.await(receives.remove()).length() > 0);
        steps.await(endpoint.send(MemorySegment.NULL, seed));
        steps.await(endpoint.flush());
        receives.forEach(Request::cancel);
        receives.forEach(steps::awaitDone);
        buffers.check(buffers.pinned, seed);
    }
}
