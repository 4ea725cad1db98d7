package dev.weft.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weft.internal.security.Claimant;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the inputs that {@code bin/fuzz} has kept: one line of Base64 each. */
class CorpusTest {
    interface Target {
        void run(byte[] input) throws IOException;
    }

    static Stream<Arguments> targets() {
        return Stream.of(
                Arguments.of("Frame", (Target) FrameTarget::fuzzerTestOneInput),
                Arguments.of("Address", (Target) AddressTarget::fuzzerTestOneInput),
                Arguments.of("Connection", (Target) ConnectionTarget::fuzzerTestOneInput),
                Arguments.of("Handshake", (Target) HandshakeTarget::fuzzerTestOneInput),
                Arguments.of("Lane", (Target) LaneTarget::fuzzerTestOneInput),
                Arguments.of("Group", (Target) GroupTarget::fuzzerTestOneInput),
                Arguments.of("Key", (Target) KeyTarget::fuzzerTestOneInput),
                Arguments.of("Ring", (Target) RingTarget::fuzzerTestOneInput),
                Arguments.of("Settings", (Target) SettingsTarget::fuzzerTestOneInput));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("targets")
    void noInputOfTheCorpusBreaksItsTarget(String name, Target target) throws IOException {
        try (var lines = new BufferedReader(
                new InputStreamReader(getClass().getResourceAsStream(name + ".txt"), StandardCharsets.US_ASCII))) {
            List<String> corpus = lines.readAllLines();
            assertThat(corpus).isNotEmpty();
            for (String line : corpus) {
                assertThatCode(() -> target.run(Base64.getDecoder().decode(line)))
                        .as(line)
                        .doesNotThrowAnyException();
            }
        }
    }

    /** Otherwise the targets could pass because no peer ever gets far. */
    @ParameterizedTest
    @EnumSource
    void anUneditedHandshakeLetsOnlyTheGenuinePeerIn(Claimant claimant) {
        byte who = (byte) List.of(Claimant.values()).indexOf(claimant);
        // A server sends a greeting of 30 bytes, in which only the length and the version are not 0.
        byte[] greeting = Arrays.copyOf(new byte[] {2, 1, who, 0, 0, 15, 6, 0, 0, 30, 29, 1}, 42);
        List<Boolean> admitted = List.of(
                HandshakeTarget.play(new byte[] {0, 1, who, 0, 0, 0}),
                HandshakeTarget.play(new byte[] {1, 2, who, 0, 0, 0}),
                HandshakeTarget.play(greeting),
                LaneTarget.play(new byte[] {0, 0, who, 0, 0, 8, 0, 0}),
                LaneTarget.play(greeting));
        assertThat(admitted).containsOnly(claimant == Claimant.GENUINE);
    }
}
