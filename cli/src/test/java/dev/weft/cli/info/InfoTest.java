package dev.weft.cli.info;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.cli.Outcome;
import dev.weft.cli.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InfoTest {
    @TempDir
    Path folder;

    @Test
    void byDefaultItShowsVersionsAndDevices() {
        assertThat(Outcome.of("info").lines())
                .anyMatch(line -> line.contains(Runtime.version().toString()))
                .anyMatch(line -> line.startsWith("# Security: off."))
                .anyMatch(line -> line.matches("# tcp +lo +available"));
    }

    @Test
    void anUnavailableTransportComesWithItsReason() throws Exception {
        assertThat(run(Map.of("UCX_TLS", "tcp"), "info -de"))
                .anyMatch(line -> line.matches("# mailbox .* unavailable: .*UCX_TLS.*"))
                .contains("# Endpoint to another process on this host: tcp");
    }

    @Test
    void itsOutputIsAConfigurationFile() throws Exception {
        Path file = Files.write(folder.resolve("saved.conf"), run(Map.of("UCX_RNDV_THRESH", "12k"), "info -vdCf"));

        Config saved = Config.defaults().withFile(file);

        assertThat(saved.get("UCX_RNDV_THRESH")).isEqualTo("12k");
        assertThat(saved.entries())
                .filteredOn(entry -> !saved.given().containsKey(entry.name()))
                .as("the defaults that could turn security off")
                .extracting(Config.Entry::name)
                .containsExactly("WEFT_SECRET", "WEFT_SECRET_FILE", "WEFT_ALLOW_UNENCRYPTED");
        assertThat(file).content().contains("# Set by: environment\nUCX_RNDV_THRESH=12k");
    }

    @Test
    void theProtocolsFollowTheSettings() throws Exception {
        Map<String, String> settings = Map.of("UCX_RNDV_THRESH", "1m", "UCX_TCP_TX_SEG_SIZE", "16k");

        List<String> lines = run(settings, "info -eut -P inter");

        assertThat(lines).hasSize(4).startsWith("# Endpoint to another host: tcp");
        assertThat(lines.get(1)).matches("# +tagged +0\\.\\.164\\d\\d +eager, in one frame");
        assertThat(lines.get(2)).matches("# +tagged +164\\d\\d\\.\\.1048575 +eager, in fragments of \\d+ bytes");
        assertThat(lines.get(3)).matches("# +tagged +1048576\\.\\.inf +rendezvous");
    }

    @Test
    void eachPeerGetsItsLaneAndEveryOperation() {
        Outcome outcome = Outcome.of("info -e");

        assertThat(outcome.lines())
                .filteredOn(line -> line.startsWith("# Endpoint"))
                .extracting(line -> line.replaceAll(".*: ", ""))
                .containsExactly("self", "mailbox", "tcp");
        assertThat(outcome.out()).contains("tagged", "active", "stream", "put, get", "atomic", "direct");
        assertThat(outcome.out()).doesNotContain(" 0..0 ");
    }

    @Test
    void jsonHoldsTheSectionsThatWereAskedFor() {
        assertThat(Outcome.of("info --json -vdcut").lines())
                .filteredOn(line -> line.matches(" {2}\".*"))
                .containsExactly("  \"version\": {", "  \"devices\": [", "  \"settings\": [", "  \"endpoints\": [");
    }

    @Test
    void aSecuredContextIsDescribedWithoutItsSecret() throws Exception {
        String secret = Outcome.of("secret").lines().getFirst();

        List<String> lines = run(Map.of("WEFT_SECRET", secret), "info --security -vdfe");

        assertThat(lines)
                .noneMatch(line -> line.contains(secret))
                .contains(
                        "# Security: on, by WEFT_SECRET=(hidden) (environment)",
                        "WEFT_SECRET=(hidden)",
                        "# Endpoint to the same worker: self",
                        "# Endpoint to another process on this host: mailbox",
                        "# Endpoint to another host: tcp");
    }

    @Test
    void jsonSaysHowTheContextIsSecured() throws Exception {
        Path file = folder.resolve("key");
        assertThat(Outcome.of("secret " + file).lines()).isEmpty();
        Map<String, String> settings = Map.of("WEFT_SECRET_FILE", "key", "WEFT_ALLOW_UNENCRYPTED", "rc_verbs");

        assertThat(String.join("", run(settings, "info --json --security -c")))
                .doesNotContain(Files.readString(file).strip())
                .containsIgnoringWhitespaces("""
                        "security": {"secured": true, "setting": "WEFT_SECRET_FILE", "origin": "environment",
                        "allowUnencrypted": "rc_verbs"}""");
        assertThat(Outcome.of("info --json --security").out()).contains("\"secured\": false");
    }

    @Test
    void aMissingSecretFileIsNotCalledSecurity() throws Exception {
        try (Program program = Program.weft(folder, Map.of("WEFT_SECRET_FILE", "./absent"), "info --security")) {
            assertThat(program.await().complaint()).contains("WEFT_SECRET_FILE", "no such file");
        }
    }

    @Test
    void jsonEscapesAndNests() {
        Object value = Json.object("a\"\\", List.of(1, true, "\né"), "none", Optional.empty(), "empty", Map.of());

        assertThat(Json.write(value))
                .isEqualToIgnoringWhitespace("{\"a\\\"\\\\\":[1,true,\"\\u000a\\u00e9\"],\"none\":null,\"empty\":{}}");
    }

    private List<String> run(Map<String, String> environment, String commandLine) throws Exception {
        try (Program program = Program.weft(folder, environment, commandLine)) {
            return program.await().lines();
        }
    }
}
