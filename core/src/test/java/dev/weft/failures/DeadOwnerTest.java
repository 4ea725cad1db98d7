package dev.weft.failures;

import static dev.weft.failures.ProcessFixture.ask;
import static dev.weft.failures.ProcessFixture.launch;
import static dev.weft.testing.ChildJvm.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Access;
import dev.weft.Endpoint;
import dev.weft.RemoteRegion;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.testing.ChildJvm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Operations that complete without the peer, and without a progress call, must still notice that it was killed. */
class DeadOwnerTest {
    /** Enough operations for the liveness checks to be rate-limited. */
    private static final int MANY = 200;

    @RegisterExtension
    final ProcessFixture fixture = new ProcessFixture();

    private final MemorySegment buffer = Arena.ofAuto().allocate(64);
    private ChildJvm owner;
    private Endpoint endpoint;

    /** Answers the command {@code key} with the key of a new region. */
    static final class Owner extends PeerProcess {
        public static void main(String[] arguments) {
            new Owner().run();
        }

        @Override
        Object handleCommand(String[] words) {
            return words[0].equals("key")
                    ? HexFormat.of()
                            .formatHex(context.allocate(4096, Access.ALL).key())
                    : super.handleCommand(words);
        }
    }

    @ProcessFixture.OnEachTransport
    void aRareFlushFailsAtOnce(String transport) {
        connect(transport);
        owner.kill();
        assertReset(() -> {
            endpoint.send(buffer, 99).await(PATIENCE);
            endpoint.flush().await(PATIENCE);
        });
    }

    /** Over TCP the peer itself confirms each frame, so a flush with nothing new to cover correctly succeeds. */
    @Test
    void aLoopOfFlushesOnTheMailboxEnds() {
        connect("mailbox");
        endpoint.send(buffer, 99).await(PATIENCE);
        assertLoopEnds(() -> endpoint.flush().await(PATIENCE));
    }

    @ProcessFixture.OnEachTransport
    void aLoopOfPutsEnds(String transport) {
        RemoteRegion region = region(transport);
        assertLoopEnds(() -> region.put(buffer, 0).await(PATIENCE));
    }

    @ProcessFixture.OnEachTransport
    void aLoopOfGetsEnds(String transport) {
        RemoteRegion region = region(transport);
        assertLoopEnds(() -> region.get(buffer, 0).await(PATIENCE));
    }

    @ProcessFixture.OnEachTransport
    void aWaitForALockEnds(String transport) {
        RemoteRegion region = region(transport);
        assertLoopEnds(() -> region.compareAndSwap64(0, 1, 2).await(PATIENCE));
    }

    private RemoteRegion region(String transport) {
        connect(transport);
        return endpoint.remoteRegion(HexFormat.of().parseHex(ask(owner, "key")));
    }

    private void connect(String transport) {
        owner = fixture.start(launch(Owner.class, transport));
        endpoint = PeerProcess.connect(fixture.worker(transport), ask(owner, "listen"));
        endpoint.flush().await(PATIENCE);
        assertThat(endpoint.lanes()).containsExactly(transport);
    }

    private void assertLoopEnds(Runnable step) {
        for (int count = 0; count < MANY; count++) {
            step.run();
        }
        owner.kill();
        long start = System.nanoTime();
        assertReset(() -> {
            while (System.nanoTime() - start < PATIENCE.toNanos()) {
                step.run();
            }
        });
    }

    private static void assertReset(Runnable operations) {
        assertThatThrownBy(operations::run)
                .isInstanceOfSatisfying(
                        WeftException.class,
                        failure -> assertThat(failure.status()).isEqualTo(Status.CONNECTION_RESET));
    }
}
