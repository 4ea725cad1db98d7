package dev.weft.fuzz;

import dev.weft.Config;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A settings file, and each setting's own syntax. */
public final class SettingsTarget {
    private static final List<Config.Entry> ENTRIES = Config.defaults().entries();
    private static final Path FILE = scratchFile();

    private SettingsTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        if (bytes.length == 0) {
            return;
        }
        int choice = bytes[0] & 0xFF;
        byte[] text = Arrays.copyOfRange(bytes, 1, bytes.length);
        try {
            Config config = choice < 0xC0
                    ? Config.defaults()
                            .with(ENTRIES.get(choice % ENTRIES.size()).name(), new String(text, StandardCharsets.UTF_8))
                    : Config.defaults().withFile(Files.write(FILE, text));
            Settings settings = Settings.of(config.with("UCX_WARN_UNUSED_ENV_VARS", "n"));
            Check.that(settings.get(Keys.RECEIVE_BUDGET) > 0, "there is a budget");
            Check.that(settings.selects("tcp") == (settings.whyExcluded("tcp") == null), "an exclusion has a reason");
            var _ = settings.allowsNetworkDevice("eth0");
        } catch (IllegalArgumentException refused) {
            Check.that(refused.getClass() == IllegalArgumentException.class, "a refusal is ours, not the JDK's");
        }
    }

    private static Path scratchFile() {
        try {
            Path file = Files.createTempFile("weft-fuzz", ".conf");
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
