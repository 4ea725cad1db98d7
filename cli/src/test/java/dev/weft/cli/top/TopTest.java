package dev.weft.cli.top;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jline.utils.AttributedString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopTest {
    @TempDir
    Path folder;

    private Program patient(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(Program.weftCommand("").subList(0, 5));
        command.add(Patient.class.getName());
        command.addAll(List.of(arguments));
        return new Program(folder, Map.of(), command);
    }

    private Outcome top(String arguments) throws Exception {
        try (Program top = Program.weft(folder, Map.of(), "top " + arguments)) {
            return top.await();
        }
    }

    @Test
    void itNamesTheCauseOfEachKindOfStall() throws Exception {
        try (Program server = patient();
                Program client = patient(server.awaitOutput("port (\\d+)\n").group(1))) {
            client.awaitOutput("ready");
            new ProcessBuilder("sh", "-c", "kill -STOP " + server.handle().pid())
                    .start()
                    .waitFor();
            for (String warning : List.of(
                    "the peer makes no progress", "its unreceived data fills its share", "a matching receive")) {
                client.awaitOutput("is stalled: .*" + warning);
            }
            String pids = server.handle().pid() + " " + client.handle().pid();

            String text = top("--once " + pids).out();
            List<JvmView> jvms =
                    List.of(new Gson().fromJson(top("--json " + pids).out(), JvmView[].class));

            assertThat(text)
                    .containsPattern("JVM " + server.handle().pid() + " .*Patient\n +the process is stopped")
                    .containsPattern(
                            "frozen-peer .*\n.*127.0.0.1 port.*mailbox.*\n +STALLED: the peer makes no progress")
                    .containsPattern("undriven\\?\\[2J\\?\\? .*\n +STALLED: nothing drives it")
                    .containsPattern(
                            "full-budget .*\n.*\n +STALLED: its unreceived data fills its share of WEFT_RECEIVE_BUDGET")
                    .containsPattern(
                            "flooder .*\n.*\n +STALLED: send of tag 0x1 waits for room in the peer's WEFT_RECEIVE_BUDGET")
                    .containsPattern("no-receive .*\n.*\n +STALLED: send of tag 0x2a waits for a matching receive");
            assertThat(text.indexOf(" healthy ")).isGreaterThan(text.lastIndexOf("STALLED"));
            assertThat(jvms.stream().flatMap(jvm -> jvm.workers().stream()).map(JvmView.Worker::thread))
                    .contains(Patient.HOSTILE_NAME);
            assertThat(Jvm.find())
                    .containsKeys(server.handle().pid(), client.handle().pid());
            for (int width = 14; width <= 200; width++) {
                int most = width;
                assertThat(Screen.draw(jvms, width))
                        .map(AttributedString::columnLength)
                        .allMatch(length -> length <= most);
            }
        }
    }

    @Test
    void aProcessWithoutWeftIsNotAttachedTo() throws Exception {
        try (Program other = new Program(folder, Map.of(), List.of("sleep", "100"))) {
            Outcome outcome = top("--once " + other.handle().pid());

            assertThat(outcome.status()).isEqualTo(1);
            assertThat(outcome.err()).contains("has no Weft worker open");
            assertThat(other.handle().isAlive()).isTrue();
        }
    }
}
