package dev.weft.failures;

import static dev.weft.testing.ChildJvm.PATIENCE;

import dev.weft.ActiveOptions;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;

/** Sends active messages of seeded random bytes, and checks that each comes back whole, as a tagged message. */
final class EchoProtocol {
    static final int MAX_LENGTH = 1 << 20;
    private static final int ID = 1;

    private final Worker worker;
    private final SplittableRandom random = new SplittableRandom(4);
    private final MemorySegment randomBytes = Arena.ofAuto().allocate(2L * MAX_LENGTH);
    private final MemorySegment receiveBuffer = Arena.ofAuto().allocate(MAX_LENGTH);
    private long number;

    EchoProtocol(Worker worker) {
        this.worker = worker;
        byte[] bytes = new byte[2 * MAX_LENGTH];
        random.nextBytes(bytes);
        randomBytes.copyFrom(MemorySegment.ofArray(bytes));
    }

    static void serve(Worker worker) {
        worker.onActiveMessage(ID, message -> {
            Endpoint sender = message.replyEndpoint();
            long tag = message.header().get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
            MemorySegment data = MemorySegment.ofArray(new byte[(int) message.length()]);
            message.receive(data).onCompletion(fetched -> {
                if (fetched.status().isOk()) {
                    sender.send(data, tag);
                }
            });
        });
    }

    /** Returns a length below {@code limit}; short ones are likelier, so that every protocol is exercised. */
    int nextLength(int limit) {
        return random.nextInt(1 + ((limit - 1) >> random.nextInt(16)));
    }

    void exchange(Endpoint server, int length) {
        exchange(server, length, Runnable::run);
    }

    /** Makes one round trip, whose send is started by {@code sender}. */
    void exchange(Endpoint server, int length, Executor sender) {
        MemorySegment header = MemorySegment.ofArray(new long[] {++number});
        MemorySegment data = randomBytes.asSlice(random.nextInt(MAX_LENGTH), length);
        Request answer = worker.newRequest();
        worker.receive(receiveBuffer, 0, MAX_LENGTH, 0, Worker.MASK_ANY, answer);
        sender.execute(() -> server.sendActive(ID, header, data, 0, length, ActiveOptions.REPLY, worker.newRequest()));
        answer.await(PATIENCE);
        if (answer.tag() != number || receiveBuffer.asSlice(0, answer.length()).mismatch(data) >= 0) {
            throw new AssertionError("echo " + number + " of " + length + " bytes came back as " + answer.tag() + " of "
                    + answer.length());
        }
    }

    long count() {
        return number;
    }
}
