package dev.weft.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compiles and runs the Java in the manual, and checks the README's against the example that it quotes. */
class ManualTest {
    private static final Path MANUAL = Path.of("../docs/manual");
    private static final Pattern JAVA = Pattern.compile("^```java\n(.*?)^```$", Pattern.DOTALL | Pattern.MULTILINE);
    private static final String TEMPLATE = "// The template";
    private static final String PROGRAM = """
            import dev.weft.*;
            import java.lang.foreign.*;
            import java.net.*;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;

            public class Page implements Callable<Void> {
                public Void call() throws Exception {
                    // The examples
                    return null;
                }
            }
            """;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "getting-started",
                "tagged",
                "active",
                "streams",
                "remote-memory",
                "completion",
                "servers",
                "monitoring"
            })
    void everyExampleOfAPageRuns(String page) throws Exception {
        String template = blocks(MANUAL.resolve("getting-started.md")).getFirst();
        assertThat(template).startsWith(TEMPLATE);
        List<String> examples = blocks(MANUAL.resolve(page + ".md")).stream()
                .filter(block -> !block.startsWith(TEMPLATE))
                .map(block -> "{\n" + template.replace("// The example", block) + "}\n")
                .toList();
        assertThat(examples).isNotEmpty().allMatch(example -> example.contains("assert "));

        compile(PROGRAM.replace("// The examples", String.join("", examples)));
        try (var loader = new URLClassLoader(
                new URL[] {scratch.toUri().toURL()}, getClass().getClassLoader())) {
            loader.setDefaultAssertionStatus(true);
            ((Callable<?>) loader.loadClass("Page").getConstructor().newInstance()).call();
        }
    }

    @Test
    void theReadmeQuotesTheHelloExample() throws IOException {
        String hello = Files.readString(Path.of("src/main/java/dev/weft/examples/Hello.java"));
        String quoted = blocks(Path.of("../README.md")).getFirst();

        assertThat(hello).containsIgnoringWhitespaces(quoted);
    }

    private void compile(String program) throws IOException {
        Path source = Files.writeString(scratch.resolve("Page.java"), program);
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        errors,
                        errors,
                        "-proc:none",
                        "-cp",
                        System.getProperty("java.class.path"),
                        source.toString());
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
    }

    private static List<String> blocks(Path page) throws IOException {
        return JAVA.matcher(Files.readString(page))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
