package dev.weft.conformance;

import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.pieces;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.Access;
import dev.weft.ActiveOptions;
import dev.weft.Atomic;
import dev.weft.CompletionQueue;
import dev.weft.Counter;
import dev.weft.ReceiveBatch;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.SegmentList;
import dev.weft.SendBatch;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;

/** Small operations in their full form allocate nothing once the JIT has compiled them. */
class AllocationTest extends ConnectedRig {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int BATCH = 1000;

    private final MemorySegment source = pattern(64, 1);
    private final MemorySegment target = blank(64);
    private Request send;
    private Request receive;

    @Override
    void open(Setup chosen) {
        super.open(chosen);
        send = sender.newRequest();
        receive = receiver.newRequest();
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP, Setup.RDMA})
    void taggedMessages() {
        MemorySegment heap = onHeap(source);
        SegmentList gathered = pieces(source);
        SegmentList scattered = pieces(target);
        Request found = receiver.newRequest();
        assertAllocatesNothing(() -> {
            receiver.receive(target, 0, 64, TAG, Worker.MASK_EXACT, receive);
            out.send(source, 0, 8, TAG, send);
            finish();

            out.send(heap, 0, 64, TAG, send);
            while (!receiver.probe(TAG, Worker.MASK_EXACT, found)) {
                progress();
            }
            receiver.receive(heap, 0, 64, 0, Worker.MASK_ANY, receive);
            finish();

            receiver.receive(scattered, TAG, Worker.MASK_EXACT, receive);
            out.sendSync(gathered, TAG, send);
            finish();
        });
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP, Setup.RDMA},
            settings = ALWAYS_RENDEZVOUS)
    void rendezvous() {
        MemorySegment shared = senderContext.allocate(64, Access.READ).memory();
        assertAllocatesNothing(() -> {
            receiver.receive(target, 0, 64, TAG, Worker.MASK_EXACT, receive);
            out.send(shared, 0, 64, TAG, send);
            finish();

            receiver.receive(target, 0, 64, TAG, Worker.MASK_EXACT, receive);
            out.send(source, 0, 64, TAG, send);
            finish();
        });
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP, Setup.RDMA})
    void activeMessagesAndStreams() {
        Request copy = receiver.newRequest();
        receiver.onActiveMessage(1, message -> {
            message.copyHeader(target, 0);
            message.receive(target, 0, 64, copy);
        });
        assertAllocatesNothing(() -> {
            out.sendActive(1, source, source, 0, 8, ActiveOptions.REPLY, send);
            finish();
            back.stream().receiveFully(target, 0, 8, receive);
            out.stream().send(source, 0, 16, send);
            finish();
            back.stream().receive(target, 0, 64, receive);
            finish();
        });
        assertThat(copy.length()).isEqualTo(8);
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP, Setup.RDMA})
    void remoteMemoryAndFlush() {
        RemoteRegion[] remotes = regionsOfEachKind(64).stream().map(this::reach).toArray(RemoteRegion[]::new);
        CompletionQueue events = receiver.remoteCompletions();
        assertAllocatesNothing(() -> {
            for (RemoteRegion remote : remotes) {
                remote.put(source, 0, 8, 0, send);
                finish();
                remote.putWithData(source, 0, 8, 0, 42, send);
                finish();
                remote.update(Atomic.ADD_32, 8, 1, send);
                finish();
                out.fence();
                remote.get(target, 0, 8, 0, send);
                finish();
                remote.fetch(Atomic.XOR_64, 8, 1, send);
                finish();
                remote.compareAndSwap64(8, 0, 1, send);
                finish();
                out.flush(send);
                finish();
                events.read();
            }
        });
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP, Setup.RDMA})
    void callbacksQueuesCountersAndWaits() {
        CompletionQueue queue = receiver.newCompletionQueue(4);
        Counter counter = sender.newCounter();
        send.countIn(counter).onCompletion(_ -> {});
        receive.reportTo(queue);
        assertAllocatesNothing(() -> {
            receiver.receive(target, 0, 64, TAG, Worker.MASK_EXACT, receive);
            out.send(source, 0, 8, TAG, send);
            send.await(Setup.PATIENCE);
            if (queue.read(Setup.PATIENCE).get(0).length() != 8) {
                throw new AssertionError("the wrong entry");
            }
        });
        assertThat(counter.successes()).isGreaterThanOrEqualTo(BATCH);
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = Setup.MAILBOX,
            settings = "UCX_ZCOPY_THRESH=16",
            variants = {DEFAULT_THRESHOLD, ALWAYS_RENDEZVOUS})
    void crossMemoryAttachAndChoosingIt() {
        assertAllocatesNothing(() -> {
            receiver.receive(target, 0, 64, TAG, Worker.MASK_EXACT, receive);
            out.send(source, 0, 64, TAG, send);
            finish();
        });
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP, Setup.RDMA})
    void batches() {
        SendBatch outgoing = out.newSendBatch();
        ReceiveBatch incoming = receiver.newReceiveBatch(TAG, Worker.MASK_EXACT, 4096);
        assertAllocatesNothing(() -> {
            outgoing.add(source, 0, 8, TAG);
            outgoing.add(source, 0, 64, TAG);
            while (!outgoing.trySend()) {
                progress();
            }
            for (int received = 0; received < 2; ) {
                incoming.read();
                while (incoming.next()) {
                    received++;
                }
            }
        });
    }

    private void finish() {
        while (!send.isDone() || !receive.isDone()) {
            progress();
        }
        if (!send.status().isOk() || !receive.status().isOk()) {
            throw new AssertionError(send.status() + ", " + receive.status());
        }
    }

    /** Repeats until a whole batch allocates nothing, since no test can tell when the JIT will be done. */
    private void assertAllocatesNothing(Runnable round) {
        if (setup.isEncrypted()) {
            // The JDK's engine allocates for each record, so the operations only have to work.
            IntStream.range(0, BATCH).forEach(_ -> round.run());
            return;
        }
        // A resuming session's timer allocates ten times a second. That stays below one smallest object in each round.
        long allowed = setup.isResuming() ? 16L * BATCH - 1 : 0;
        long start = System.nanoTime();
        long allocated;
        do {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            assertThat(before).isPositive();
            before = THREADS.getCurrentThreadAllocatedBytes();
            for (int index = 0; index < BATCH; index++) {
                round.run();
            }
            allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        } while (allocated > allowed && System.nanoTime() - start < Setup.PATIENCE.toNanos());
        assertThat(allocated)
                .as("bytes allocated in %d rounds on %s", BATCH, setup)
                .isLessThanOrEqualTo(allowed);
    }
}
