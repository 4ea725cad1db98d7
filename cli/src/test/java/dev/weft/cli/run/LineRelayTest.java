package dev.weft.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LineRelayTest {
    @Test
    void keepsEmptyLinesStrayBytesAndAnUnterminatedLine() throws Exception {
        assertThat(relay("a\r\n\n\u00ff\0b", ISO_8859_1)).isEqualTo("> a\r\n> \n> \u00ff\0b\n");
        assertThat(relay("", UTF_8)).isEmpty();
    }

    @Test
    void breaksOnlyALineThatIsTooLong() throws Exception {
        String longest = "x".repeat(LineRelay.LONGEST_LINE);
        assertThat(relay(longest + "\n" + longest + "y", UTF_8))
                .isEqualTo("> " + longest + "\n> " + longest + "\n> y\n");
    }

    @Test
    void breaksBetweenCharacters() throws Exception {
        String text = "x" + Character.toString(0x1F9F5).repeat(LineRelay.LONGEST_LINE);
        assertThat(relay(text, UTF_8).replace("> ", "").replace("\n", "")).isEqualTo(text);
    }

    private static String relay(String text, Charset charset) throws InterruptedException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        LineRelay relay =
                new LineRelay(new ByteArrayInputStream(text.getBytes(charset)), new PrintStream(output), "> ");
        relay.start();
        relay.finish(Duration.ofMinutes(1));
        return output.toString(charset);
    }
}
