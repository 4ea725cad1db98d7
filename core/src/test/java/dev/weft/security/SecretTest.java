package dev.weft.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Status;
import dev.weft.Worker;
import dev.weft.testing.ChildJvm;
import dev.weft.testing.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How secrets are given and changed, and that they never show. */
class SecretTest extends Peers {
    private static final String THIRD_SECRET = "only-for-tests-Ks5wE1uJf6Xa";

    /** As {@code openssl rand -base64} makes them, so that it looks like a path and like an assignment. */
    private static final String BASE_64 = "only/ForTests+Vq3xN8kLw2RzHb7m/T4pYc9GdKs5w=";

    @TempDir
    Path directory;

    private static Config secret(String value) {
        return PLAIN.with("WEFT_SECRET", value);
    }

    private static Config file(Object name) {
        return PLAIN.with("WEFT_SECRET_FILE", name.toString());
    }

    private void assertRefused(Worker client, Worker server) {
        assertThat(refusalOf(client.connect(listen(server)), server).detail()).contains("same secret");
    }

    @Test
    void peersConnectIfTheyHaveAnySecretInCommon() {
        List<Set<String>> choices =
                List.of(Set.of(SECRET), Set.of(SECRET, OTHER_SECRET), Set.of(OTHER_SECRET, THIRD_SECRET));
        for (Set<String> ofClient : choices) {
            for (Set<String> ofServer : choices) {
                Worker client = worker(secret(ofClient.stream().sorted().collect(Collectors.joining(","))));
                Worker server = worker(secret(
                        ofServer.stream().sorted(Comparator.reverseOrder()).collect(Collectors.joining(","))));
                if (Collections.disjoint(ofClient, ofServer)) {
                    assertRefused(client, server);
                } else {
                    connect(client, server, Way.LISTENER_TCP);
                }
            }
        }
    }

    @Test
    void whatAStrangerIsSentDoesNotDependOnTheSecrets() throws Exception {
        assertThat(lengthOfAnswerToAStranger(SECRET + "," + OTHER_SECRET)).isEqualTo(lengthOfAnswerToAStranger(SECRET));
    }

    private int lengthOfAnswerToAStranger(String secrets) throws IOException {
        Relay relay = relayTo(listen(worker(secret(secrets))));
        AtomicInteger length = new AtomicInteger();
        relay.toClient.editor = (direction, record) -> {
            length.addAndGet(record.length);
            direction.pass(record);
        };
        Endpoint stranger = worker(secret(THIRD_SECRET)).connect(relay.address());
        until(() -> stranger.status().equals(Status.AUTHENTICATION_FAILED));
        return length.get();
    }

    @Test
    void aRewrittenFileAppliesToNewConnectionsAndSparesTheOld() throws IOException {
        Path file = Files.writeString(directory.resolve("secret"), SECRET + "\n");
        Worker server = worker(file(file));
        Worker before = worker(SECURED);
        Worker after = worker(secret(OTHER_SECRET));
        Pair established = connect(before, server, Way.LISTENER_TCP);
        assertRefused(after, server);

        Files.writeString(file, OTHER_SECRET + "\n" + SECRET + "\n");
        connect(before, server, Way.LISTENER_TCP);
        connect(server, after, Way.LISTENER_TCP);

        Files.writeString(file, OTHER_SECRET);
        assertRefused(before, server);
        assertRefused(server, before);
        exchange(established.toServer(), server);

        Files.writeString(file, "");
        connect(after, server, Way.LISTENER_TCP);
        logged("Keeping the earlier secret");
        Files.delete(file);
        connect(after, server, Way.LISTENER_TCP);
        Commands.run(List.of("mkfifo", file.toString()));
        connect(after, server, Way.LISTENER_TCP);
    }

    @Test
    void aPipeIsReadOnceForAllHandshakesAndContexts() {
        Path pipe = directory.resolve("pipe");
        Commands.run(List.of("mkfifo", pipe.toString()));
        CompletableFuture<?> written = CompletableFuture.runAsync(
                () -> Commands.run(List.of("sh", "-c", "echo " + SECRET + " > \"$0\"", pipe.toString())));

        Worker server = worker(file(pipe));
        written.join();

        connect(worker(SECURED), server, Way.LISTENER_TCP);
        connect(worker(file(pipe)), server, Way.LISTENER_TCP);
        assertThat(log.messages()).isEmpty();
    }

    @Test
    void standardInputCanHoldTheSecret() {
        try (ChildJvm child = ChildJvm.of(FromEnvironment.class)
                .option("-Xmx128m")
                .setting("WEFT_SECRET_FILE", "/dev/stdin")
                .through("sh", "-c", "echo " + SECRET + " | \"$@\"", "sh")
                .start()) {
            assertThat(child.awaitExit()).as(child::output).isZero();
        }
    }

    /** Connects two contexts that its environment configures. */
    static final class FromEnvironment {
        public static void main(String[] arguments) {
            SecretTest test = new SecretTest();
            Config config = Config.fromEnvironment().with("UCX_TLS", "tcp");
            test.connect(test.worker(config), test.worker(config), Way.LISTENER_TCP);
            test.connect(test.worker(config), test.worker(SECURED), Way.LISTENER_TCP);
            assertThat(test.log.messages()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"%s\r\n", "\uFEFF%s", "  %s \n\n", "# The cluster's.\n%s # new\n", "export WEFT_SECRET=\"%s\"\n"
            })
    void aFileMayBeWrittenInTheUsualWays(String form) throws IOException {
        Path file = Files.writeString(directory.resolve("secret"), form.replace("%s", BASE_64));

        connect(worker(file(file)), worker(secret(BASE_64)), Way.LISTENER_TCP);
    }

    @ParameterizedTest
    @CsvSource({
        "Vq3xN8kLw2RzHb7mT4pYc,22 characters",
        "9f86d081884c7d659a2feaa0c55ad01,32 hexadecimal",
        "31415926535897932384626433832795028841,39 digits"
    })
    void aSecretThatCannotHold128BitsIsRefused(String value, String needed) throws IOException {
        Path file = Files.writeString(directory.resolve("secret"), value);

        for (Runnable attempt : List.<Runnable>of(
                () -> secret(value), () -> secret(SECRET + "," + value), () -> Context.open(file(file)))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(attempt::run)
                    .withMessageContainingAll("too short", needed, "weft secret")
                    .withMessageNotContaining(value);
        }
        assertThat(secret(value + "7").isSecured()).isTrue();
    }

    @Test
    void anEmptyOrAmbiguousSettingIsAnErrorAndNotUnsecured() {
        assertThatIllegalArgumentException().isThrownBy(() -> secret(" ")).withMessageContaining("empty");
        assertThatIllegalArgumentException().isThrownBy(() -> file("")).withMessageContaining("empty");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Context.open(SECURED.with("WEFT_SECRET_FILE", "secret")))
                .withMessageContaining("Both");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Context.open(file(directory.resolve("missing.txt"))))
                .withMessageContainingAll(directory.resolve("missing.txt").toString(), "no such file");
    }

    /** Fails if the text has any eight characters of the secret in a row. */
    private static void assertHidden(Object text, String secret) {
        for (int start = 0; start + 8 <= secret.length(); start++) {
            assertThat(text.toString()).doesNotContain(secret.substring(start, start + 8));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {SECRET, BASE_64})
    void noConfigOrMessageShowsIt(String value) throws IOException {
        for (Config config : List.of(secret(value), file(value))) {
            assertHidden(
                    List.of(config, config.given(), config.entries(), config.get("secret"), config.get("secret.file")),
                    value);
        }
        List<ThrowingCallable> mistakes = new ArrayList<>(List.of(
                () -> Context.open(file(value)),
                () -> PLAIN.with("WEFT_SECERT", value),
                () -> PLAIN.with("WEFT_PASSWORD", value),
                () -> PLAIN.with("WEFT_SECRET=" + value, ""),
                () -> PLAIN.with(value, "WEFT_SECRET"),
                () -> secret(value + "\u00e9"),
                () -> secret(value + "," + value + "," + value)));
        for (String form : List.of(
                "%s",
                "WEFT_SECRET %s",
                "WEFT_SECRET=\"%s",
                "WEFT_SECRET='%s'x",
                "SECRT: %s",
                "WEFT_SECRET=%s\nWEFT_SECRET=%sx",
                "WEFT_SECRET=\n%s",
                "WEFT_SECRET_FILE=\"%s")) {
            Path file = Files.writeString(Files.createTempFile(directory, "ucx", ".conf"), form.replace("%s", value));
            mistakes.add(() -> PLAIN.withFile(file));
        }
        for (ThrowingCallable mistake : mistakes) {
            assertThatIllegalArgumentException()
                    .isThrownBy(mistake)
                    .withNoCause()
                    .satisfies(thrown -> assertHidden(thrown, value));
        }
    }

    @Test
    void neitherTheLogNorARecordingShowsIt() throws IOException {
        Path dump = directory.resolve("weft.jfr");
        Config verbose = SECURED.with("UCX_LOG_LEVEL", "debug").with("UCX_PROTO_INFO", "y");
        List<Object> shown = new ArrayList<>();
        try (Recording recording = new Recording()) {
            recording.start();
            Worker server = worker(verbose);
            Endpoint good = connect(worker(verbose), server, Way.ADDRESS_TCP).toServer();
            Endpoint bad = worker(verbose.with("WEFT_SECRET", OTHER_SECRET)).connect(listen(server));
            shown.addAll(List.of(
                    refusalOf(bad, server), logged("Refused"), good, good.rejectedLanes(), server, server.address()));
            recording.dump(dump);
        }
        shown.addAll(List.of(log.messages(), RecordingFile.readAllEvents(dump)));

        assertThat(shown.getLast().toString()).contains("dev.weft.Connect", "dev.weft.Failure");
        assertHidden(shown, SECRET);
        assertHidden(shown, OTHER_SECRET);
    }
}
