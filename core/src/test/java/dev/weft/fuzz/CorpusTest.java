package dev.weft.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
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
}
