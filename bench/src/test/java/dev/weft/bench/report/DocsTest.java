package dev.weft.bench.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsTest {
    @TempDir
    Path folder;

    @Test
    void onlyTheNamedPartIsReplaced() throws IOException {
        String other = "<!-- netty -->\nkept\n<!-- end -->\n";
        Path page = Files.writeString(
                folder.resolve("performance.md"), other + "<!-- machine -->\nold\n<!-- end -->\n" + other);
        new Docs(folder).writeMachine("New");
        assertThat(page).hasContent(other + "<!-- machine -->\n\nNew.\n\n<!-- end -->\n" + other);
    }

    @Test
    void aMissingPartIsAnError() throws IOException {
        Files.writeString(folder.resolve("performance.md"), "<!-- end -->");
        assertThatIllegalArgumentException().isThrownBy(() -> new Docs(folder).writeMachine("New"));
    }
}
