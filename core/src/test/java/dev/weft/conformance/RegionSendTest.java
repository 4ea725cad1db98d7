package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.fill;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.pieces;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.ActiveMessage;
import dev.weft.Region;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Messages that are sent from a region, which a receiver on the same host copies by itself. */
class RegionSendTest extends ConnectedRig {
    /** More than a receiver copies in one progress call. */
    private static final int HUGE = 20 << 20;

    @Conformance(variants = {DEFAULT_THRESHOLD, ALWAYS_RENDEZVOUS})
    void everyLengthArrivesWholeInEveryKindOfBuffer() {
        MemorySegment memory = region(LENGTHS.getLast() + 3L).memory();
        Request scattered = receiver.newRequest();
        for (int length : LENGTHS) {
            MemorySegment message = fill(memory.asSlice(3, length), length);
            MemorySegment buffer = blank(length + 8L);
            succeed(receiver.receive(buffer, TAG), out.send(message, TAG));
            assertPrefix(buffer, message);

            Request send = out.sendSync(message, TAG);
            awaitArrival(TAG);
            MemorySegment heap = onHeap(blank(length));
            receiver.receive(pieces(heap), TAG, Worker.MASK_EXACT, scattered);
            succeed(scattered, send);
            assertBytes(heap, message);
            assertThat(List.of(send.length(), scattered.length())).containsOnly((long) length);
        }
    }

    @Conformance(only = Setup.MAILBOX, settings = DEFAULT_THRESHOLD)
    void theReceiverCopiesByItselfButWaitsForTheSendersConfirmation() {
        MemorySegment memory = region(HUGE).memory();
        List<ActiveMessage> kept = new ArrayList<>();
        receiver.onActiveMessage(1, message -> kept.add(message.keep()));
        assertCarries(out, receiver);
        pause(sender);
        List<Request> sends =
                List.of(out.send(memory, TAG), out.sendActive(1, pattern(SMALL, 1), memory.asSlice(0, 4 * LARGE)));
        MemorySegment buffer = blank(HUGE);
        MemorySegment activeBuffer = blank(4 * LARGE);
        Request receive = receiver.receive(buffer, TAG);
        until(() -> !kept.isEmpty());
        Request fetch = kept.getFirst().receive(activeBuffer);
        until(() -> count(back, "bytesReceived") == SMALL + HUGE + 4 * LARGE);
        assertBytes(buffer, memory);
        assertBytes(activeBuffer, memory.asSlice(0, 4 * LARGE));
        assertBytes(kept.getFirst().header(), pattern(SMALL, 1));
        assertThat(List.of(receive, fetch, sends.get(0), sends.get(1))).noneMatch(Request::isDone);
        resume(sender);
        succeed(sends);
        succeed(receive, fetch);
        assertThat(count(back, "bytesReceived")).isEqualTo(count(out, "bytesSent"));
    }

    @Conformance(apart = true)
    void belowTheThresholdItCompletesWithoutAReceiveAndAFlushCoversIt() {
        MemorySegment memory = region(MEDIUM).memory();
        List<Integer> lengths = List.of(8192, 65_537, MEDIUM);
        lengths.forEach(length -> succeed(out.send(memory.asSlice(0, length), TAG)));
        succeed(out.flush());
        assertThat(count(out, "sentRendezvous")).isZero();
        out.abort();
        for (int length : lengths) {
            MemorySegment buffer = blank(length);
            succeed(receiver.receive(buffer, TAG));
            assertBytes(buffer, memory.asSlice(0, length));
        }
    }

    @Conformance
    void aShortBufferGetsThePrefix() {
        MemorySegment message = region(LARGE).memory();
        MemorySegment buffer = blank(LARGE);
        Request receive = receiver.receive(buffer.asSlice(0, MEDIUM), TAG);
        succeed(out.send(message, TAG));
        assertThat(expect(receive, Status.TRUNCATED).overflow()).isEqualTo(LARGE - MEDIUM);
        assertPrefix(buffer, message.asSlice(0, MEDIUM));
    }

    @Conformance(only = Setup.MAILBOX)
    void aSendAbortedDuringTheCopyIsNeverDelivered() {
        MemorySegment message = region(HUGE).memory();
        Request send = out.send(message, TAG);
        awaitArrival(TAG);
        Request receive = receiver.receive(blank(HUGE), TAG);
        out.abort();
        expect(send, Status.CANCELLED);
        fill(message, 2);
        expect(receive, Status.CONNECTION_RESET);
    }

    @Conformance(only = Setup.MAILBOX)
    void aSendAbortedBeforeTheCopyIsNeverDelivered() {
        MemorySegment message = region(Setup.RENDEZVOUS_THRESHOLD).memory();
        out.send(message, TAG);
        awaitArrival(TAG);
        out.abort();
        fill(message, 2);
        // A message of one chunk would be copied within the call.
        expect(receiver.receive(blank(1000), TAG), Status.CONNECTION_RESET);
    }

    @Conformance(only = {Setup.MAILBOX, Setup.SELF, Setup.TCP, Setup.MEMORY})
    void closingTheRegionFailsBothEndsAndNotTheConnection() {
        for (boolean arrived : List.of(true, false)) {
            Region region = region(LARGE);
            Request send = out.send(region.memory(), TAG);
            if (arrived) {
                awaitArrival(TAG);
            }
            region.close();
            expect(receiver.receive(blank(LARGE), TAG), Status.INVALID_BUFFER);
            expect(send, Status.INVALID_BUFFER);
            assertCarries(out, receiver);
        }
    }

    @Conformance(only = Setup.MAILBOX)
    void closingTheReceiveBufferFailsOnlyTheReceive() {
        Request send = out.send(region(HUGE).memory(), TAG);
        awaitArrival(TAG);
        Request receive;
        try (Arena arena = Arena.ofShared()) {
            receive = receiver.receive(arena.allocate(HUGE), TAG);
        }
        expect(receive, Status.INVALID_BUFFER);
        succeed(send);
    }

    @Conformance(only = Setup.MAILBOX, settings = "WEFT_CLOSE_TIMEOUT=1ms")
    void aCloseWaitsForAReceiverThatIsSlowlyCopying() {
        Request send = out.send(region(HUGE).memory(), TAG);
        awaitArrival(TAG);
        Request receive = receiver.receive(blank(HUGE), TAG);
        out.close();
        while (!send.isDone()) {
            receiver.progress();
            LockSupport.parkNanos(2_000_000);
            sender.progress();
        }
        succeed(send, receive);
    }

    @Conformance(only = Setup.MAILBOX, by = Setup.Way.ADDRESS)
    void idleMappingsAreDroppedAndALateReceiveStillGetsItsMessage() {
        MemorySegment message = region(LARGE).memory();
        long before = mappingsOfRegions();
        Request send = out.send(message, TAG);
        awaitArrival(TAG);
        assertThat(mappingsOfRegions()).isEqualTo(before + 1);
        until(() -> mappingsOfRegions() == before);
        MemorySegment buffer = blank(LARGE);
        succeed(receiver.receive(buffer, TAG), send);
        assertBytes(buffer, message);

        succeed(receiver.receive(buffer, TAG), out.send(message, TAG));
        assertThat(mappingsOfRegions()).isEqualTo(before + 1);
        back.abort();
        assertThat(mappingsOfRegions()).isEqualTo(before);
    }

    @Conformance(only = Setup.MAILBOX, by = Setup.Way.ADDRESS, settings = ALWAYS_RENDEZVOUS)
    void moreRegionsThanAreKeptMappedAllArrive() {
        List<MemorySegment> messages = new ArrayList<>();
        List<Request> sends = new ArrayList<>();
        for (int index = 0; index < 300; index++) {
            messages.add(fill(region(SMALL).memory(), index));
            sends.add(out.send(messages.getLast(), TAG));
        }
        MemorySegment buffer = blank(SMALL);
        for (MemorySegment message : messages) {
            succeed(receiver.receive(buffer, TAG));
            assertBytes(buffer, message);
        }
        succeed(sends);
    }

    private Region region(long length) {
        Region region = senderContext.allocate(length, Access.READ);
        fill(region.memory(), 1);
        return region;
    }

    private static long mappingsOfRegions() {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains("weft-region") && line.contains(" r--s "))
                    .count();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
