package dev.weft.fuzz;

import dev.weft.Config;
import dev.weft.internal.config.CapturedLog;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.SecretFile;
import dev.weft.internal.config.SecurityKeys;
import dev.weft.internal.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** A settings file, and each setting's own syntax. Whatever surrounds a secret, no message may show it. */
public final class SettingsTarget {
    private static final List<Config.Entry> ENTRIES = Config.defaults().entries();
    private static final Path FILE = scratchFile();
    private static final List<String> SECRET_KEYS = List.of(
            "WEFT_SECRET", "export WEFT_SECRET", "weft_secret", "WEFT_SECRETS", "WEFT_SECERT", "UCX_SECRET", "");
    private static final List<String> SEPARATORS = List.of("=", " = ", "=\"", " ", ": ", "=\n");
    /** The choices from here on give a secret. */
    private static final int FIRST_WITH_SECRET = 0xE0;

    private SettingsTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        if (bytes.length == 0) {
            return;
        }
        int choice = bytes[0] & 0xFF;
        byte[] text = Arrays.copyOfRange(bytes, 1, bytes.length);
        if (choice >= FIRST_WITH_SECRET) {
            checkSecrecy(choice, new Input(text), text.length);
            return;
        }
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

    private static void checkSecrecy(int choice, Input input, int length) throws IOException {
        String key = SECRET_KEYS.get(input.next() % SECRET_KEYS.size());
        String separator = SEPARATORS.get(input.next() % SEPARATORS.size());
        int split = input.next() % (length + 1);
        String before = new String(input.bytes(split), StandardCharsets.UTF_8);
        String after = new String(input.bytes(Math.max(0, length - 3 - split)), StandardCharsets.UTF_8);
        // It is new each time, since the fuzzer learns constants and could give one as the value of another setting.
        String secret = "Zq" + UUID.randomUUID();
        List<Object> shown = new ArrayList<>();
        CapturedLog log = new CapturedLog();
        try (log) {
            Config config = switch (choice % 3) {
                case 0 -> Config.defaults().with("WEFT_SECRET", before + secret + after);
                case 1 ->
                    Config.defaults()
                            .with(
                                    "WEFT_SECRET_FILE",
                                    Files.writeString(FILE, before + secret + after)
                                            .toString());
                default ->
                    Config.defaults()
                            .withFile(Files.writeString(FILE, before + "\n" + key + separator + secret + after));
            };
            shown.addAll(List.of(config, config.given(), config.entries(), config.get("WEFT_SECRET")));
            Settings settings = Settings.of(config);
            shown.add(settings.get(SecurityKeys.SECRET));
            if (choice % 3 == 1) {
                shown.add(SecretFile.open(FILE.toString()).get());
            }
        } catch (IllegalArgumentException refused) {
            for (Throwable cause = refused; cause != null; cause = cause.getCause()) {
                shown.add(cause);
            }
        }
        shown.add(log.messages());
        Check.that(
                !shown.toString().toLowerCase(Locale.ROOT).contains(secret.substring(2)),
                "no message shows a secret: " + shown);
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
