package dev.weft.cli.perftest;

import dev.weft.Request;
import java.util.function.Consumer;

/** One thread's part of a round: the measured loop. */
final class Runner {
    private static final long REPORT_NANOS = 1_000_000_000;

    /**
     * The loop returns this often. Reports and checks happen in between, so the compiled loop holds no branch that the
     * warm-up never took. Taking such a branch would deoptimize it.
     */
    private static final long SLICE_NANOS = 5_000_000;

    private static final long CLIENT_SAMPLE_NANOS = 4_000;
    private static final long SERVER_SAMPLE_NANOS = 200_000;

    private final Traffic traffic;
    private final Connection connection;
    private final Role role;
    private final boolean pingPong;
    private final boolean passive;
    private final Meter meter;
    private final Request flush;

    Runner(Traffic traffic, Parameters parameters, Role role) {
        this.traffic = traffic;
        this.role = role;
        connection = traffic.connection;
        pingPong = parameters.kind().isPingPong();
        passive = role == Role.SERVER && !pingPong && parameters.kind().command.isOneSided();
        flush = connection.worker.newRequest();
        // A ping-pong's client times every iteration: it reads the clock while its message is under way.
        long clientSampleNanos = pingPong && role == Role.CLIENT ? 0 : CLIENT_SAMPLE_NANOS;
        meter = new Meter(parameters, role == Role.SERVER ? SERVER_SAMPLE_NANOS : clientSampleNanos);
    }

    void prepare() {
        traffic.prepare();
    }

    /** Runs a round, from its first operation to the end of its flush. */
    Result run(long iterations, Consumer<Result> interim) {
        // Takes the worker over, if another thread had it, before the clock starts.
        connection.poll();
        long now = System.nanoTime();
        meter.start(now);
        while (!passive && meter.iterations() < iterations) {
            long sliceStart = now;
            long before = meter.iterations();
            now = runSlice(iterations, now + SLICE_NANOS);
            meter.regroup(meter.iterations() - before, now - sliceStart);
            if (meter.iterations() < iterations) {
                // Puts into mapped memory never wait, so nothing else would notice that their target is gone. And a
                // control
                // connection that has lost its link resumes only inside these calls.
                connection.check();
            }
            if (meter.nanosSinceReport() >= REPORT_NANOS && meter.iterations() < iterations) {
                interim.accept(meter.report(now));
            }
        }
        finish(iterations);
        return meter.report(System.nanoTime());
    }

    private long runSlice(long iterations, long endNanos) {
        long now;
        do {
            int count = (int) Math.min(meter.group(), iterations - meter.iterations());
            iterate(count);
            now = System.nanoTime();
            meter.sample(count, now);
        } while (meter.iterations() < iterations && now - endNanos < 0);
        return now;
    }

    private void iterate(int count) {
        if (pingPong && role == Role.CLIENT) {
            answer(count);
        } else if (pingPong || role == Role.LOOPBACK) {
            sendAndReceive(count);
        } else if (role == Role.CLIENT) {
            traffic.send(count);
        } else {
            traffic.receive(count);
        }
    }

    private void answer(int count) {
        for (int index = 0; index < count; index++) {
            traffic.receive();
            traffic.awaitReceived();
            traffic.send();
        }
    }

    private void sendAndReceive(int count) {
        for (int index = 0; index < count; index++) {
            traffic.send();
            traffic.receive();
            if (pingPong) {
                traffic.awaitReceived();
            }
        }
    }

    private void finish(long iterations) {
        if (!pingPong) {
            switch (role) {
                case CLIENT -> traffic.finishSending();
                case SERVER -> traffic.finishReceiving(iterations);
                case LOOPBACK -> traffic.awaitReceived();
            }
        }
        traffic.sends.drain();
        connection.endpoint.flush(flush);
        connection.await(flush);
    }
}
