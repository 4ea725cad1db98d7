package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
    private static final String SECRET = "\\w[\\w-]{42}";

    @TempDir
    Path folder;

    @Test
    void itPrintsANewSecretThatWeftTakes() {
        String secret = Outcome.of("secret").out();

        assertThat(secret)
                .matches(SECRET + "\n")
                .isNotEqualTo(Outcome.of("secret").out());
        assertThat(Config.defaults().with("WEFT_SECRET", secret).isSecured()).isTrue();
    }

    @Test
    void noSecretLooksLikeAnOption() {
        Random random = new Random(1);

        assertThat(Stream.generate(() -> SecretCommand.generate(random)).limit(1000))
                .allMatch(secret -> secret.matches(SECRET));
    }

    @Test
    void aFileIsForItsOwnerAlone() throws Exception {
        Path file = folder.resolve("key");

        assertThat(Outcome.of("secret " + file)).isEqualTo(new Outcome(0, "", ""));

        assertThat(file).content().matches(SECRET + "\n");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        try (Context context = Context.open(Config.fromEnvironment().with("WEFT_SECRET_FILE", file.toString()))) {
            assertThat(context.config().isSecured()).isTrue();
        }
    }

    @Test
    void nothingIsOverwrittenAndNoLinkIsFollowed() throws Exception {
        Path file = Files.writeString(folder.resolve("key"), "before");
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder.resolve("target"));

        assertThat(Outcome.of("secret " + file).complaint()).contains("exists already");
        assertThat(Outcome.of("secret " + link).complaint()).contains("exists already");

        assertThat(file).hasContent("before");
        assertThat(folder.resolve("target")).doesNotExist();
    }
}
