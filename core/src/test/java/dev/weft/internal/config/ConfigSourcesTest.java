package dev.weft.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigSourcesTest {
    private static final String SECRET = "only-for-tests-Vq3xN8kLw2Rz";

    @TempDir
    Path root;

    private final Map<String, String> environment = new HashMap<>();
    private final Properties properties = new Properties();
    private final List<String> warnings = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();

    private Assignments read() {
        return new ConfigSources(root + "/system", root + "/working", environment, properties).read(warnings, refusals);
    }

    private Path write(String directory, String text) throws IOException {
        return Files.writeString(Files.createDirectory(root.resolve(directory)).resolve("ucx.conf"), text);
    }

    @Test
    void eachSourceOverridesThoseBeforeIt() throws IOException {
        environment.put("HOME", root + "/home");
        environment.put("UCX_CONFIG_DIR", root + "/chosen");
        for (String directory : List.of("system", "home", "chosen", "working")) {
            Path file = write(directory, "\nUCX_NET_DEVICES=" + directory);
            assertThat(read().valueOf("UCX_NET_DEVICES")).isEqualTo(directory);
            assertThat(read().originOf("UCX_NET_DEVICES")).isEqualTo(file + " line 2");
        }
        environment.put("UCX_NET_DEVICES", "variable");
        assertThat(read().valueOf("UCX_NET_DEVICES")).isEqualTo("variable");
        properties.put("ucx.net.devices", "property");
        assertThat(read().valueOf("UCX_NET_DEVICES")).isEqualTo("property");
        assertThat(read().with("NET_DEVICES", "code").valueOf("UCX_NET_DEVICES"))
                .isEqualTo("code");
        assertThat(warnings).isEmpty();
    }

    @Test
    void scenario25_anUnknownKeyWarnsWithTheNearestAndSparesTheRest() throws IOException {
        Path file = write("working", "UCX_RECEIVE_BUDGET=1m\nUCX_TLS=sm");
        environment.put("UCX_TSL", "tcp");
        properties.put("weft.spin.tiem", "1ms");

        assertThat(read().values()).isEqualTo(Map.of("UCX_TLS", "sm"));
        assertThat(warnings)
                .containsExactly(
                        "Unknown setting UCX_RECEIVE_BUDGET=1m (" + file
                                + " line 1). Did you mean WEFT_RECEIVE_BUDGET?",
                        "Unknown setting UCX_TSL=tcp (environment). Did you mean UCX_TLS?",
                        "Unknown setting weft.spin.tiem=1ms (system property). Did you mean WEFT_SPIN_TIME?");
    }

    @Test
    void scenario25_keysOfOtherProgramsAreIgnoredSilently() {
        Map<String, String> nativeOnly = Map.of(
                "UCX_IB_GID_INDEX", "3",
                "UCX_ERROR_SIGNALS", "",
                "UCX_MEMTYPE_CACHE", "n",
                "UCX_MM_ERROR_HANDLING", "y",
                "UCX_POSIX_USE_PROC_LINK", "n",
                "UCX_RNDV_SCHEME", "put_zcopy",
                "UCX_MAX_RNDV_RAILS", "2",
                "UCX_SOCKADDR_TLS_PRIORITY", "sockcm");
        environment.putAll(nativeOnly);
        environment.putAll(Map.of("UCX_HOME", "/opt", "WEFT_JAVA_OPTS", "-ea", "WEFT_UCX_1_22", "/opt", "TLS", "1.3"));
        properties.putAll(Map.of("weft.simulation.seeds", "9", "tls", "on"));

        assertThat(read().values()).isEqualTo(nativeOnly);
        assertThat(warnings).isEmpty();
    }

    @Test
    void asInNativeUcxABadLineIsSkippedAndOnlyTheLastValueCounts() throws IOException {
        Path file = write("working", "UCX_TLS=sm\nnonsense\nUCX_TLS=tcp\nUCX_RNDV_THRESH=8kk");
        environment.put("UCX_RNDV_THRESH", "8k");

        assertThat(read().values()).isEqualTo(Map.of("UCX_TLS", "tcp", "UCX_RNDV_THRESH", "8k"));
        assertThat(warnings)
                .satisfiesExactly(
                        first -> assertThat(first).startsWith(file + " line 2: 'nonsense' is not KEY=value"),
                        second -> assertThat(second).startsWith(file + " line 3: UCX_TLS is 'tcp' here, but 'sm'"));
    }

    @Test
    void aWrongValueThrowsAndSaysWhereItCameFrom() {
        environment.put("UCX_TLS", "tpc");

        assertThatIllegalArgumentException().isThrownBy(this::read).withMessageContaining("UCX_TLS=tpc (environment)");
    }

    @Test
    void theWorkingDirectoryCannotSetSecurity() throws IOException {
        write(
                "working",
                "UCX_TLS=tcp\nWEFT_SECRET=" + SECRET
                        + "\nsecret.file=/tmp/x\nWEFT_ALLOW_UNENCRYPTED=rc_verbs\nWEFT_SECRET 'x");
        assertThat(read().values()).isEqualTo(Map.of("UCX_TLS", "tcp"));
        assertThat(refusals)
                .hasSize(3)
                .allMatch(message -> message.contains("cannot set it") && !message.contains(SECRET));
    }

    @Test
    void theWorkingDirectoryCannotUnsetSecurityEvenIfItIsTheHome() throws IOException {
        environment.put("UCX_CONFIG_DIR", root + "/chosen");
        write("chosen", "WEFT_SECRET=" + SECRET);
        write("working", "WEFT_SECRET=none");
        assertThat(read().isSecured()).isTrue();
        environment.put("HOME", root + "/working");
        assertThat(read().isSecured()).isTrue();
    }

    @Test
    void aTrustedFileSetsSecurityThoughItIsInTheWorkingDirectory() throws IOException {
        environment.put("HOME", root + "/working");
        write("working", "WEFT_SECRET=" + SECRET);
        assertThat(read().isSecured()).isTrue();
        assertThat(refusals).isEmpty();
    }

    @Test
    void anotherUsersFileInTheWorkingDirectoryIsIgnored() throws IOException {
        Path file = write("working", "UCX_TLS=tcp");
        assumeTrue(Files.getAttribute(file, "unix:uid").equals(0), "only root can give a file away");
        Files.setAttribute(file, "unix:uid", 54321);
        assertThat(read().values()).isEmpty();
        assertThat(refusals).singleElement().asString().contains(file.toString(), "another user");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WEFT_SECRET %s",
                "WEFT_SECRET=\"%s",
                "export WEFT_SECRET_FILE '/%s'",
                "WEFT_SECERT=%s",
                "set WEFT_SECRET=%s",
                "[x]\nCPU model=y\nWEFT_SECRET=%s"
            })
    void aMistakeInSettingTheSecretIsAnErrorAndNotUnsecured(String form) throws IOException {
        write("system", form.replace("%s", SECRET));
        assertThatIllegalArgumentException()
                .isThrownBy(this::read)
                .withMessageContaining("line")
                .withMessageNotContaining(SECRET);
    }

    @Test
    void anyUnknownKeyThatSpeaksOfASecretIsAnError() {
        String spaced = "short words that make up a secret";
        for (String key : List.of("WEFT_SECRET_KEY", "WEFT_SHARED_SECRET", "UCX_CLUSTER_SECRET_PATH")) {
            environment.put(key, spaced);
            assertThatThrownBy(this::read)
                    .hasMessageContaining("Unknown setting")
                    .hasMessageNotContaining("words");
            environment.clear();
        }
        properties.put("weft.shared.secret", spaced);
        assertThatThrownBy(this::read).hasMessageContaining("Unknown setting").hasMessageNotContaining("words");
    }

    @Test
    void aTrustedFileThatCannotBeReadIsAnError() throws IOException {
        // Even root cannot read this from its start.
        Path file = Files.createSymbolicLink(
                Files.createDirectory(root.resolve("system")).resolve("ucx.conf"), Path.of("/proc/self/mem"));
        assertThatThrownBy(this::read).hasMessageContaining("Cannot read " + file);
    }
}
