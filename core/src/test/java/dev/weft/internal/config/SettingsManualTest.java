package dev.weft.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Keeps the tables at the end of docs/settings.md equal to the declarations. */
class SettingsManualTest {
    private static final Path MANUAL = Path.of("../docs/settings.md");
    private static final String COMMAND = "bin/check -- -pl core -Dtest=SettingsManualTest -Dweft.regenerate";
    private static final String MARK =
            "<!-- Generated from here on. To refresh, run SettingsManualTest" + " with -Dweft.regenerate. -->\n";

    @Test
    void theManualIsCurrent() throws IOException {
        String manual = Files.readString(MANUAL);
        assertThat(manual).contains(MARK);
        String current = manual.substring(0, manual.indexOf(MARK)) + MARK + tables();
        if (Boolean.getBoolean("weft.regenerate")) {
            Files.writeString(MANUAL, current);
        }

        assertThat(Files.readString(MANUAL))
                .withFailMessage("docs/settings.md is stale. Regenerate it: %s", COMMAND)
                .isEqualTo(current);
    }

    private static String tables() {
        StringBuilder text = new StringBuilder();
        for (SettingGroup group : Catalog.GROUPS) {
            text.append("\n## %s\n\n| Setting | Default | Meaning | Values |\n|---|---|---|---|\n"
                    .formatted(group.title()));
            for (Setting<?> setting : group.settings()) {
                text.append("| `%s` | `%s` | %s | %s |\n"
                        .formatted(setting.name(), setting.defaultText(), setting.description(), setting.syntax()));
            }
        }
        return text.toString();
    }
}
