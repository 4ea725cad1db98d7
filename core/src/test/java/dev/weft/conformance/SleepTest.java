package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.pattern;
import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.weft.CompletionQueue;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.UnfinishedException;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Waits never time out here, so a lost wake-up shows as a test that does not end. */
class SleepTest extends ConnectedRig {
    private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(2);
    private static final String NO_SPINNING = "WEFT_SPIN_TIME=0";

    @Conformance
    void anIdleWaitTimesOut() {
        settle();
        until(() -> !receiver.awaitProgress(SHORT_TIMEOUT));
        assertThat(receiver.await(() -> false, SHORT_TIMEOUT)).isFalse();
        assertThat(receiver.await(() -> true, Duration.ZERO)).isTrue();
    }

    @Conformance
    void aWakeUpEndsTheCurrentWaitOrTheNext_U18() {
        settle();
        receiver.wakeUp();
        assertThat(receiver.awaitProgress(FOREVER)).isTrue();

        AtomicBoolean flag = new AtomicBoolean();
        CompletableFuture<Void> waker = later(() -> {
            flag.set(true);
            receiver.wakeUp();
        });
        assertThat(receiver.await(flag::get, FOREVER)).isTrue();
        waker.join();
    }

    @Conformance
    void tasksFromOtherThreadsWakeTheWorkerAndRunInOrder() {
        List<Integer> order = new ArrayList<>();
        Thread owner = Thread.currentThread();
        CompletableFuture<Void> submitter = later(() -> IntStream.range(0, 1000)
                .forEach(index -> receiver.execute(() -> {
                    assertThat(Thread.currentThread()).isSameAs(owner);
                    order.add(index);
                })));
        assertThat(receiver.await(() -> order.size() == 1000, FOREVER)).isTrue();
        assertThat(order).isSorted();
        submitter.join();
    }

    @Conformance
    void anInterruptEndsAWaitAndStaysSet() {
        Request receive = receiver.receive(word(0), TAG);
        CompletableFuture<Void> interrupter = later(Thread.currentThread()::interrupt);
        Throwable thrown = catchThrowable(() -> receive.await(FOREVER));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(((UnfinishedException) thrown).reason()).isEqualTo(Status.INTERRUPTED);
        interrupter.join();
        succeed(out.send(word(1), TAG), receive);
    }

    @Conformance(apart = true, settings = NO_SPINNING)
    void sleepingPeersWakeEachOtherAtEveryStepOfEveryProtocol_U19_R2_B6() {
        int rounds = 60;
        CompletableFuture<Void> echo = CompletableFuture.runAsync(() -> {
            CompletionQueue queue = receiver.newCompletionQueue(1);
            MemorySegment buffer = blank(LARGE);
            for (int round = 0; round < rounds; round++) {
                receiver.receive(buffer, TAG).reportTo(queue);
                long length = queue.read(FOREVER).getFirst().length();
                back.sendSync(buffer.asSlice(0, length), TAG).await(FOREVER);
            }
            back.flush().await(FOREVER);
        });
        var _ = echo.whenComplete((_, _) -> sender.wakeUp());
        for (int round = 0; round < rounds; round++) {
            MemorySegment message = pattern(round < 6 ? EACH_PROTOCOL.get(round % 3) : round, round);
            MemorySegment buffer = blank(message.byteSize());
            out.send(message, TAG).await(FOREVER);
            sender.receive(buffer, TAG).await(FOREVER);
            assertBytes(buffer, message);
        }
        sender.await(echo::isDone, FOREVER);
        echo.join();
    }

    @Conformance(apart = true, settings = NO_SPINNING)
    void aSleeperLearnsThatItsPeerHasGone() {
        Request receive = back.stream().receive(word(0));
        forget(sender);
        CompletableFuture<Void> closer = later(sender::close);
        assertThat(receive.awaitDone(FOREVER)).isTrue();
        assertThat(receive.status()).isEqualTo(Status.CONNECTION_RESET);
        closer.join();
    }

    @Conformance
    void armingFailsWhileThereIsWork_U18() {
        arm(receiver);
        receiver.execute(() -> {});
        assertThat(receiver.arm()).isFalse();
        arm(receiver);
        Request receive = receiver.receive(word(0), TAG).onCompletion(_ -> {});
        receive.cancel();
        assertThat(receiver.arm()).isFalse();
        expect(receive, Status.CANCELLED);
    }

    @Conformance(
            apart = true,
            only = {Setup.MAILBOX, Setup.TCP, Setup.TCP6})
    void theDescriptorBecomesReadableForAMessageOrAWakeUp_U18_U19() {
        if (Setup.PORTABLE) {
            assertThatThrownBy(receiver::descriptor)
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContaining("portable path");
            return;
        }
        pause(receiver);
        for (int round = 0; round < 20; round++) {
            Request receive = receiver.receive(word(0), TAG);
            arm(receiver);
            succeed(out.send(word(1), TAG));
            do {
                assertThat(Poll.isReadable(receiver.descriptor(), Setup.PATIENCE))
                        .isTrue();
                arm(receiver);
            } while (!receive.isDone());
        }
        until(() -> {
            arm(receiver);
            return !Poll.isReadable(receiver.descriptor(), Duration.ZERO);
        });
        receiver.wakeUp();
        assertThat(Poll.isReadable(receiver.descriptor(), Setup.PATIENCE)).isTrue();
    }

    @Conformance(
            apart = true,
            only = {Setup.MAILBOX, Setup.TCP, Setup.TCP6})
    void aMessageBetweenProgressAndArmingIsNotSleptThrough_U19() {
        assumeFalse(Setup.PORTABLE, "it has no descriptor");
        pause(receiver);
        for (int round = 0; round < 20; round++) {
            Request receive = receiver.receive(word(0), TAG);
            receiver.progress();
            succeed(out.send(word(1), TAG));
            while (!receive.isDone()) {
                assertThat(!receiver.arm() || Poll.isReadable(receiver.descriptor(), Setup.PATIENCE))
                        .isTrue();
                receiver.progress();
            }
        }
    }

    private void arm(Worker worker) {
        until(() -> worker.progress() == 0 && worker.arm());
    }

    /** Runs an action on another thread, late enough that this one is usually asleep. Either order must work. */
    private static CompletableFuture<Void> later(Runnable action) {
        return CompletableFuture.runAsync(action, CompletableFuture.delayedExecutor(3, TimeUnit.MILLISECONDS));
    }
}
