package dev.weft.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunTest {
    @TempDir
    Path folder;

    /** Prints its arguments, and the sum of the ranks. */
    public static final class Sum {
        private Sum() {}

        public static void main(String[] arguments) {
            try (Group group = Group.join(Bootstrap.fromEnvironment())) {
                int[] total = {group.rank()};
                group.allreduce(total, Reduction.SUM);
                System.out.println(String.join(" ", arguments) + " " + total[0]);
            }
        }
    }

    @Test
    void eachRankGetsItsVariablesAndOnlyTheFirstTheInput() throws Exception {
        Files.writeString(folder.resolve("rank"), """
                echo $WEFTRUN_RANK $WEFTRUN_SIZE $UCX_NET_DEVICES "$(cat)" "$@"
                printf '%s %s' $WEFTRUN_ADDRESS $WEFTRUN_JOB >&2
                """);
        Outcome outcome = inShell("unset UCX_NET_DEVICES; echo input | \"$@\"", "run -n 2 sh rank -n --help");

        assertThat(outcome.lines()).containsExactlyInAnyOrder("[0] 0 2 lo input -n --help", "[1] 1 2 lo  -n --help");
        assertThat(outcome.err()).matches("\\[[01]] (127.0.0.1:\\d+ \\S+)\n\\[[01]] \\1\n");
    }

    @Test
    void linesStayWholeWhenBothStreamsShareAPipe() throws Exception {
        Files.writeString(folder.resolve("rank"), """
                line=$(head -c 20000 /dev/zero | tr '\\0' $WEFTRUN_RANK)
                for count in $(seq 20); do printf $line; echo $line >&2; echo; done
                """);
        assertThat(inShell("\"$@\" 2>&1 | cat", "run -n 3 sh rank").lines())
                .hasSize(120)
                .allMatch(line -> line.substring(4).equals(line.substring(1, 2).repeat(20_000)));
    }

    @Test
    void endsWhenItsReaderHasGone() throws Exception {
        assertThat(inShell("\"$@\" | head -n 1", "run -n 2 yes").out()).matches("\\[[01]] y\n");
    }

    @Test
    void aFailureStopsTheOthersAndWhatTheFailedRankLeftBehind() throws Exception {
        try (Program run = script("-n 2", """
                sleep 200 &
                echo $! >child$WEFTRUN_RANK
                [ $WEFTRUN_RANK = 1 ] || wait
                until [ -s child0 ]; do sleep 0.02; done
                exit 7
                """)) {
            Outcome outcome = run.await();

            assertThat(outcome.status()).isEqualTo(7);
            assertThat(outcome.err()).isEqualTo("weft run: rank 1 failed with status 7; stopped 1 still running\n");
            assertChildrenAreGone();
        }
    }

    @Test
    void terminationStopsEvenRanksThatIgnoreIt() throws Exception {
        try (Program run = script("-n 2", """
                if [ $WEFTRUN_RANK = 0 ]; then trap '' TERM; else trap 'printf farewell; exit' TERM; fi
                sleep 200 &
                echo $! >child$WEFTRUN_RANK
                echo ready
                wait
                """)) {
            run.awaitOutput("(?s)ready.*ready");
            run.handle().destroy();
            Outcome outcome = run.await();

            assertThat(outcome.status()).isEqualTo(143);
            assertThat(outcome.out()).contains("[1] farewell\n");
            assertThat(outcome.err()).doesNotContain("failed");
            assertChildrenAreGone();
        }
    }

    @Test
    void survivorsMayGoOn() throws Exception {
        try (Program run = script("-n 2 --keep-going", """
                [ $WEFTRUN_RANK = 1 ] || kill -9 $$
                until [ -e go ]; do sleep 0.02; done
                echo survived
                """)) {
            run.awaitOutput("rank 0 failed with status 137 \\(signal 9\\)");
            Files.createFile(folder.resolve("go"));
            Outcome outcome = run.await();

            assertThat(outcome.status()).isEqualTo(137);
            assertThat(outcome.out()).isEqualTo("[1] survived\n");
        }
    }

    @Test
    void pinsTheRanks() throws Exception {
        String last = Files.readString(Path.of("/proc/self/status"))
                .replaceAll("(?s).*Cpus_allowed_list:\\s*\\S*?(\\d+)\n.*", "$1");
        assertThat(run("run -n 2 -c " + last + " grep Cpus_allowed_list /proc/self/status")
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("\t" + last));
    }

    @Test
    void aSecretPropertyBecomesAVariable() throws Exception {
        String secret = Outcome.of("secret").lines().getFirst();
        List<String> command = Program.weftCommand("run -n 1 printenv WEFT_SECRET");
        command.add(1, "-Dweft.secret=" + secret);
        try (Program run = new Program(folder, Map.of(), command)) {
            assertThat(run.await().lines()).containsExactly("[0] " + secret);
        }
    }

    @Test
    void namesWhatCannotBeStarted() throws Exception {
        assertThat(run("run -n 2 com.acme.Train").complaint()).contains("cannot start com.acme.Train", "needs -cp");
        Path text = Files.writeString(folder.resolve("text.jar"), "text");
        assertThat(Outcome.of("run -n 2 " + text).complaint()).contains("as a jar");
        assertThat(Outcome.of("run -n 2 " + jar(new Manifest())).complaint()).contains("names no Main-Class");
    }

    @Test
    void theRanksOfAJarFormAGroup() throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Sum.class.getName());
        Outcome outcome = run("run -n 2 " + jar(manifest) + " sum");

        assertThat(outcome.lines()).containsExactlyInAnyOrder("[0] sum 1", "[1] sum 1");
        assertThat(outcome.err()).isEmpty();
    }

    @Test
    @Tag("extended")
    void runsAClassAndASourceFile() throws Exception {
        assertThat(run("run -n 3 -cp " + jar(new Manifest()) + " " + Sum.class.getName() + " sum")
                        .lines())
                .containsExactlyInAnyOrder("[0] sum 3", "[1] sum 3", "[2] sum 3");
        Files.writeString(
                folder.resolve("Size.java"),
                "void main() { IO.println(dev.weft.collectives.Bootstrap.fromEnvironment().size()); }");
        assertThat(run("run -n 2 Size.java").lines()).containsExactlyInAnyOrder("[0] 2", "[1] 2");
    }

    private Path jar(Manifest manifest) throws IOException {
        Path jar = folder.resolve("sum.jar");
        String name = Sum.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream input = ClassLoader.getSystemResourceAsStream(name)) {
            output.putNextEntry(new JarEntry(name));
            input.transferTo(output);
        }
        return jar;
    }

    private void assertChildrenAreGone() throws IOException {
        for (String file : List.of("child0", "child1")) {
            long id = Long.parseLong(Files.readString(folder.resolve(file)).strip());
            assertThat(ProcessHandle.of(id)).as(file).isEmpty();
        }
    }

    private Program script(String options, String text) throws IOException {
        Files.writeString(folder.resolve("rank"), text);
        return Program.weft(folder, Map.of(), "run " + options + " sh rank");
    }

    private Outcome run(String commandLine) throws Exception {
        return inShell("exec \"$@\"", commandLine);
    }

    /** Runs a shell's line, in which {@code "$@"} is the command. */
    private Outcome inShell(String line, String commandLine) throws Exception {
        List<String> command = new ArrayList<>(List.of("sh", "-c", line, "sh"));
        command.addAll(Program.weftCommand(commandLine));
        try (Program run = new Program(folder, Map.of(), command)) {
            return run.await();
        }
    }
}
