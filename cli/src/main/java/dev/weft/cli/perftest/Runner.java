package dev.weft.cli.perftest;

import dev.weft.Request;

/** One thread's part of a roundbetween two ends, which ends with a flush. */
final class Runner extends MeasuredLoop {
    private static final long SERVER_SAMPLE_NANOS = 200_000;

    private final Traffic traffic;
    private final Connection connection;
    private final Role role;
    private final boolean pingPong;
    private final boolean passive;

    private final Request flush;

    Runner(Traffic traffic, Parameters parameters, Role role) {
        super(new Meter(parameters, sampleNanos(parameters, role)));
        this.traffic = traffic;
        this.role = role;
        connection = traffic.connection;
        pingPong = parameters.kind().isPingPong();
        passive = role == Role.SERVER && !pingPong && parameters.kind().command.isOneSided();
        flush = connection.worker.newRequest();
    }

    private static long sampleNanos(Parameters parameters, Role role) {
        if (role == Role.SERVER) {
            return SERVER_SAMPLE_NANOS;
        }
        // A ping-pong's client times every iteration: it reads the clock while its message is under way.
        return parameters.kind().isPingPong() && role == Role.CLIENT ? 0 : SAMPLE_NANOS;
    }

    void prepare() {
        traffic.prepare();
    }

    @Override
    void begin() {
        // Takes the worker over, if another thread had it.
        connection.poll();
    }

    @Override
    void check() {
        // Puts into mapped memory never wait, so nothing else would notice that their target is gone.
        // And a control connection that has lost its link resumes only inside these calls.
        connection.check();
    }

    @Override
    boolean isPassive() {
        return passive;
    }

    @Override
    void iterate(int count) {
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

    @Override
    void finish(long iterations) {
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
