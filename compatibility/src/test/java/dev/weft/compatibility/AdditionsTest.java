package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What release 1 lacks either works with it, or says at once that it does not. */
@Tag("extended")
class AdditionsTest {
    @ParameterizedTest
    @ValueSource(strings = {"tcp", "mailbox"})
    void eachWorksOrIsUnsupported(String transport) throws Exception {
        Object outcomes = new TwoReleasesLoader(Path.of(System.getProperty("weft.release.folder")))
                .loadClass(Additions.class.getName())
                .getMethod("attempt", String.class)
                .invoke(null, transport);

        assertThat(outcomes).isEqualTo("[ok, ok, unsupported, unsupported, ok]");
    }
}
