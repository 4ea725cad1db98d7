package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBlank;
import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static dev.weft.testing.Payloads.wordIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.Commands;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a driver that reaches memory adds to the contract of all transports. It needs an RDMA device. */
class DeviceSuite extends ConnectedRig {
    private static final String DRIVER = "uct/rc_verbs";

    /** The offset of libuct's key in a packed key with one domain. */
    private static final int DEVICE_KEY_OFFSET = 18;

    /** Six of these overfill the guest's receive queue of 511, and two its send queue of 128. */
    private static final int FLOOD = 100;

    /** Takes the device long enough to be interrupted. */
    private static final int SLOW = 2 << 20;

    @Conformance(only = DRIVER)
    void putsAndGetsNeedNoProgressByTheOwner() {
        Region target = receiverContext.allocate(LARGE, Access.ALL);
        RemoteRegion remote = reach(target);
        pause(receiver);
        for (MemorySegment local : List.of(pattern(8, 1), pattern(LARGE, 2), pinned(senderContext, LARGE, 3))) {
            MemorySegment there = target.memory().asSlice(0, local.byteSize());
            succeed(remote.put(local, 0), out.flush());
            assertBytes(there, local);
            there.copyFrom(pattern(local.byteSize(), 4));
            succeed(remote.get(local, 0));
            assertBytes(local, pattern(local.byteSize(), 4));
        }

        List<Request> steps = List.of(
                remote.put(word(0xF0), 0),
                remote.fetch(Atomic.ADD_64, 0, 1),
                remote.fetch(Atomic.XOR_64, 0, 3),
                remote.compareAndSwap64(0, 5, 6),
                remote.compareAndSwap64(0, 0xF2, 7));
        succeed(steps);
        assertThat(steps.subList(1, 5)).extracting(Request::value).containsExactly(0xF0L, 0xF1L, 0xF2L, 0xF2L);
        assertThat(wordIn(target.memory())).isEqualTo(7);
    }

    @Conformance(only = DRIVER)
    void aMessageFromARegionIsNotLeftForThePeerToRead() {
        MemorySegment source = pinned(senderContext, LARGE, 1);
        MemorySegment buffer = pinned(receiverContext, LARGE, 2);
        Request send = out.send(source, TAG);
        awaitArrival(TAG);
        pause(sender);
        Request receive = receiver.receive(buffer, TAG);
        settle();
        assertBytes(buffer, pattern(LARGE, 2));
        resume(sender);
        succeed(send, receive);
        assertBytes(buffer, source);
    }

    @Conformance(only = DRIVER)
    void aMessageWhoseSendWasAbortedIsNotReadFromItsReusedBuffer() {
        Request send = out.send(pinned(senderContext, LARGE, 1), TAG);
        awaitArrival(TAG);
        out.abort();
        assertThat(send.status()).isEqualTo(Status.CANCELLED);
        Request receive = receiver.receive(blank(LARGE), TAG);
        until(receive::isDone);
        assertThat(receive.status().isOk()).isFalse();
    }

    @Conformance(only = DRIVER)
    void theDeviceGetsNoRegionThatPermitsLessThanEverything() {
        int withoutPart = servedRegion(8).key().length;
        assertThat(receiverContext.registerUnsafe(blank(8), Access.READ_WRITE).key())
                .hasSize(withoutPart);
        assertThat(receiverContext.registerUnsafe(blank(8), Access.ALL).key()).hasSizeGreaterThan(withoutPart);
    }

    @Conformance(only = DRIVER)
    void aWrongKeyTouchesNothingAndFailsOnlyItsEndpoint_B18() {
        Pair bystander = connect(sender, receiver);
        Region target = regionsOfEachKind(64).getLast();
        byte[] key = target.key();
        key[DEVICE_KEY_OFFSET + 2] ^= 0x40;
        key[DEVICE_KEY_OFFSET + 6] ^= 0x40;
        out.remoteRegion(key).put(pattern(64, 1), 0);
        expect(out.flush(), Status.REGION_CLOSED);
        until(() -> !back.status().isOk());
        assertBlank(target.memory());
        assertCarries(bystander.client(), receiver);
    }

    @Conformance(only = DRIVER)
    void anAbortHandsARegionBackOnlyWhenTheDeviceHasLetGo_B17() {
        Pair bystander = connect(sender, receiver);
        RemoteRegion remote = reach(receiverContext.allocate(SLOW, Access.ALL));
        MemorySegment buffer = senderContext.allocate(SLOW, Access.ALL).memory();
        List<Request> gets = new ArrayList<>();
        // Abort in a handler, which is the hard case, because the driver may be the handler's caller.
        sender.onActiveMessage(1, message -> {
            if (message.header().byteSize() == 0) {
                gets.add(remote.get(buffer, 0));
            } else {
                out.abort();
                buffer.fill(Payloads.BLANK);
                assertBytes(message.header(), pattern(SMALL, 1));
            }
        });
        bystander.server().sendActive(1, MemorySegment.NULL, MemorySegment.NULL);
        until(() -> !gets.isEmpty());
        gets.add(remote.get(buffer, 0));
        bystander.server().sendActive(1, pattern(SMALL, 1), MemorySegment.NULL);
        until(() -> !out.status().isOk() && gets.stream().allMatch(Request::isDone));

        assertCarries(bystander.client(), receiver);
        assertBlank(buffer);
    }

    /** With more messages behind the get, the send queue is too full to take the cancellation. */
    @Conformance(only = DRIVER)
    void anAbortStopsAGetThatWaitsBehindUnreadMessages_B17_F8() {
        receiver.onActiveMessage(2, _ -> {});
        List<Pair> others =
                Stream.generate(() -> connect(sender, receiver)).limit(5).toList();
        for (int behind : List.of(0, FLOOD)) {
            long before = queuePairs();
            Pair pair = connect(sender, receiver);
            RemoteRegion remote = pair.client()
                    .remoteRegion(receiverContext.allocate(LARGE, Access.ALL).key());
            MemorySegment buffer = pinned(senderContext, LARGE, 1);
            pause(receiver);
            // Flow control keeps one endpoint alone from using up the receive queue.
            others.forEach(other -> succeed(flood(other.client(), FLOOD)));
            succeed(flood(pair.client(), FLOOD));
            Request get = remote.get(buffer, 0);
            flood(pair.client(), behind);
            settle();
            assertThat(get.isDone()).isFalse();
            pair.client().abort();
            assertThat(get.status()).isEqualTo(Status.CANCELLED);

            resume(receiver);
            until(() -> !pair.server().status().isOk());
            awaitQueuePairs(before);
            assertBytes(buffer, pattern(LARGE, 1));
        }
    }

    @Conformance(only = DRIVER)
    void closingTheRegionOfAWaitingPutFailsOnlyItsEndpoint() {
        Pair bystander = connect(sender, receiver);
        RemoteRegion remote = reach(receiverContext.allocate(SLOW, Access.ALL));
        Region source = senderContext.allocate(SLOW, Access.ALL);
        List<Request> puts = new ArrayList<>();
        for (int count = 0; count < 4; count++) {
            puts.add(remote.put(source.memory(), 0));
        }
        source.close();
        until(() -> puts.stream().allMatch(Request::isDone));
        assertCarries(bystander.client(), receiver);
    }

    @Conformance(only = DRIVER)
    void workersOfOneContextShareItsRegions() {
        Region target = receiverContext.allocate(8, Access.ALL);
        Worker second = newWorker(receiverContext);
        RemoteRegion remote = connect(sender, second).client().remoteRegion(target.key());
        close(receiver);
        pause(second);
        succeed(remote.fetch(Atomic.ADD_64, 0, 42));
        assertThat(wordIn(target.memory())).isEqualTo(42);
    }

    /** Each packet for a stopped queue pair makes software RoCE report its end again. */
    @Conformance(only = DRIVER)
    void endpointsThatEndUnderLoadFreeTheirQueuePairs() {
        long before = queuePairs();
        for (int round = 0; round < 3; round++) {
            Worker second = newWorker(senderContext);
            List<Pair> pairs = List.of(connect(second, receiver), connect(sender, receiver), connect(sender, receiver));
            assertThat(queuePairs()).isGreaterThan(before);
            for (Pair pair : pairs) {
                for (int count = 0; count < 20; count++) {
                    pair.server().send(pattern(4000, count), TAG);
                }
                pair.client().abort();
            }
            // This worker's device events come while it makes no progress, and it shares the device with the sender.
            second.progress();
            pause(second);
            until(() -> pairs.stream().noneMatch(pair -> pair.server().status().isOk()));
            settle();
            resume(second);
        }
        awaitQueuePairs(before);
    }

    private static List<Request> flood(Endpoint endpoint, int count) {
        return Stream.generate(() -> endpoint.sendActive(2, MemorySegment.NULL, MemorySegment.NULL))
                .limit(count)
                .toList();
    }

    private void awaitQueuePairs(long count) {
        for (int checks = 0; queuePairs() > count; checks++) {
            assertThat(checks).as("checks that found too many queue pairs").isLessThan(50);
            settle();
        }
    }

    private static long queuePairs() {
        return Commands.run(List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin rdma resource show qp"))
                .lines()
                .filter(line -> line.contains("type RC"))
                .count();
    }

    private static MemorySegment pinned(Context context, int length, int seed) {
        return context.allocate(length, Access.ALL).memory().copyFrom(pattern(length, seed));
    }
}
