package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Release 1 cannot authenticate, so a secured worker refuses it in every role. */
@Tag("extended")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecurityTest {
    private final TwoReleasesLoader loader = new TwoReleasesLoader(Path.of(System.getProperty("weft.release.folder")));

    @ParameterizedTest
    @CsvSource({"tcp,true", "tcp,false", "mailbox,true", "mailbox,false"})
    void aSecuredClientLearnsThatItsServerIsOlder(String transport, boolean byListener) throws Exception {
        assertThat(attempt(transport, byListener, true)).contains("older Weft");
    }

    @ParameterizedTest
    @CsvSource({
        "tcp,true,rejected",
        "mailbox,true,rejected",
        "tcp,false,connection reset|unreachable",
        "mailbox,false,connection reset|unreachable"
    })
    void aClientOfReleaseOneIsRefused(String transport, boolean byListener, String end) throws Exception {
        assertThat(attempt(transport, byListener, false)).containsPattern("^(" + end + ")");
    }

    private String attempt(String transport, boolean byListener, boolean clientIsSecured) throws Exception {
        return (String) loader.loadClass(Refusal.class.getName())
                .getMethod("attempt", String.class, boolean.class, boolean.class)
                .invoke(null, transport, byListener, clientIsSecured);
    }
}
