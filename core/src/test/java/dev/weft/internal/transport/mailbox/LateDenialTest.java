package dev.weft.internal.transport.mailbox;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.memory.Barriers;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.TransportDriver;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A process may forbid itself barriers after its peers have begun to rely on them. The filter binds one thread. */
@Tag("extended")
@SuppressWarnings("restricted")
class LateDenialTest {
    private static final int SET_NO_NEW_PRIVILEGES = 38;
    private static final int SET_SECCOMP = 22;
    private static final int MODE_FILTER = 2;

    @Test
    void u19_aSleeperThatIsDeniedItsBarrierWakesByItself() throws Exception {
        try (TransportDriver client = new TransportDriver(Fabrics.only("mailbox"), "mailbox");
                TransportDriver server = new TransportDriver(Fabrics.only("mailbox"), "mailbox")) {
            client.connect(server);
            assertThat(Barriers.global()).isTrue();
            FutureTask<Boolean> confined = new FutureTask<>(() -> {
                denyMembarrier();
                for (int round = 0; round < 3; round++) {
                    server.settle();
                    server.sleep();
                }
                return Barriers.global();
            });
            new Thread(confined).start();
            assertThat(confined.get()).isFalse();
        }
    }

    private static void denyMembarrier() {
        Linker linker = Linker.nativeLinker();
        MethodHandle prctl = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("prctl"),
                FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
        long membarrier = System.getProperty("os.arch").equals("aarch64") ? 283 : 324;
        try (Arena arena = Arena.ofConfined()) {
            // Load the call's number; unless it is membarrier, skip a rule; return EPERM; allow.
            long[] rules = {0x20, membarrier << 32 | 0x0100_0015, 0x0005_0001_0000_0006L, 0x7FFF_0000_0000_0006L};
            long code = arena.allocateFrom(JAVA_LONG, rules).address();
            long program = arena.allocateFrom(JAVA_LONG, rules.length, code).address();
            assertThat((int) prctl.invoke(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)).isZero();
            assertThat((int) prctl.invoke(SET_SECCOMP, MODE_FILTER, program, 0, 0))
                    .isZero();
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
    }
}
