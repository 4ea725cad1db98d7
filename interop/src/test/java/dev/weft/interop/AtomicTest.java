package dev.weft.interop;

import static dev.weft.interop.Cases.Group.ALL;
import static dev.weft.interop.peer.Answer.TIMEOUT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Atomic;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.interop.Fixture.EndpointPair;
import dev.weft.interop.peer.Payload;
import dev.weft.interop.peer.Release;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every atomic is applied to one 64-bit word, or to its low half, and compared with plain arithmetic. */
class AtomicTest {
    private static final long OFFSET = 8;
    private static final Payload CONTENTS = Payload.of(24);

    /** One side's way to change the other's word. */
    private interface Initiator {
        void update(String operation, int width, long operand);

        long fetch(String operation, int width, long operand);

        long compareAndSwap(int width, long expected, long replacement);

        /** Flushes, and then reads the word where it lives. */
        long word();
    }

    @Cases(ALL)
    void weftChangesNativeMemory(Setup setup) {
        Fixture.run(setup, fixture -> compareWithArithmetic(new WeftInitiator(fixture, fixture.connect())));
    }

    /** Native 1.22 cannot issue atomics over TCP in its peer error mode, even to itself. */
    static Stream<Setup> nativeCanIssue() {
        return Setup.all().filter(setup -> !(setup.release() == Release.UCX_1_22 && setup.peerMode()));
    }

    @Tag("extended")
    @ParameterizedTest
    @MethodSource("nativeCanIssue")
    void nativeChangesWeftMemory(Setup setup) {
        Fixture.run(setup, fixture -> compareWithArithmetic(new NativeInitiator(fixture, fixture.connect())));
    }

    private static void compareWithArithmetic(Initiator initiator) {
        Random random = new Random(3);
        long word = CONTENTS.bytes().get(JAVA_LONG_UNALIGNED, OFFSET);
        for (int width : List.of(4, 8, 4, 8)) {
            for (String operation : List.of("ADD", "AND", "OR", "XOR", "SWAP")) {
                long operand = random.nextLong();
                assertThat(initiator.fetch(operation, width, operand)).isEqualTo(narrow(word, width));
                word = apply(operation, width, word, operand);
                assertThat(initiator.word())
                        .as("fetching %s of %d bytes", operation, width)
                        .isEqualTo(word);

                operand = random.nextLong();
                initiator.update(operation, width, operand);
                word = apply(operation, width, word, operand);
                assertThat(initiator.word())
                        .as("%s of %d bytes", operation, width)
                        .isEqualTo(word);
            }
            long replacement = random.nextLong();
            assertThat(initiator.compareAndSwap(width, word + 1, replacement)).isEqualTo(narrow(word, width));
            assertThat(initiator.word()).isEqualTo(word);
            assertThat(initiator.compareAndSwap(width, word, replacement)).isEqualTo(narrow(word, width));
            word = apply("SWAP", width, word, replacement);
            assertThat(initiator.word()).isEqualTo(word);
        }
    }

    private static long apply(String operation, int width, long word, long operand) {
        long result = switch (operation) {
            case "ADD" -> word + operand;
            case "AND" -> word & operand;
            case "OR" -> word | operand;
            case "XOR" -> word ^ operand;
            default -> operand;
        };
        long changed = width == Long.BYTES ? -1 : 0xFFFF_FFFFL;
        return (word & ~changed) | (result & changed);
    }

    private static long narrow(long word, int width) {
        return width == Long.BYTES ? word : (int) word;
    }

    private record WeftInitiator(Fixture fixture, EndpointPair pair, RemoteRegion region) implements Initiator {
        WeftInitiator(Fixture fixture, EndpointPair pair) {
            this(fixture, pair, RemoteMemoryTest.open(fixture, pair, CONTENTS));
        }

        @Override
        public void update(String operation, int width, long operand) {
            region.update(atomic(operation, width), OFFSET, narrow(operand, width));
        }

        @Override
        public long fetch(String operation, int width, long operand) {
            return region.fetch(atomic(operation, width), OFFSET, narrow(operand, width))
                    .await(TIMEOUT)
                    .value();
        }

        @Override
        public long compareAndSwap(int width, long expected, long replacement) {
            Request request = width == Long.BYTES
                    ? region.compareAndSwap64(OFFSET, expected, replacement)
                    : region.compareAndSwap32(OFFSET, (int) expected, (int) replacement);
            return request.await(TIMEOUT).value();
        }

        @Override
        public long word() {
            pair.ours().flush().await(TIMEOUT);
            return fixture.peer.start("peek", OFFSET).number(0);
        }

        private static Atomic atomic(String operation, int width) {
            try {
                return (Atomic) Atomic.class
                        .getField(operation + "_" + width * Byte.SIZE)
                        .get(null);
            } catch (ReflectiveOperationException unknown) {
                throw new LinkageError(operation, unknown);
            }
        }
    }

    private record NativeInitiator(Fixture fixture, EndpointPair pair, Region region) implements Initiator {
        NativeInitiator(Fixture fixture, EndpointPair pair) {
            this(fixture, pair, fixture.context.allocate(CONTENTS.length(), Access.ATOMIC));
            region.memory().copyFrom(CONTENTS.bytes());
            pair.theirs().unpack(region.key());
        }

        @Override
        public void update(String operation, int width, long operand) {
            // UCX has no swap that does not fetch.
            String verb = operation.equals("SWAP") ? "fetch" : "update";
            fixture.peer.start(verb, operation, width, address(), operand).assertOk();
        }

        @Override
        public long fetch(String operation, int width, long operand) {
            return fixture.peer
                    .start("fetch", operation, width, address(), operand)
                    .number(0);
        }

        @Override
        public long compareAndSwap(int width, long expected, long replacement) {
            return fixture.peer
                    .start("fetch", "CSWAP", width, address(), expected, replacement)
                    .number(0);
        }

        @Override
        public long word() {
            pair.theirs().flush().assertOk();
            return region.memory().get(JAVA_LONG_UNALIGNED, OFFSET);
        }

        private long address() {
            return region.address() + OFFSET;
        }
    }
}
