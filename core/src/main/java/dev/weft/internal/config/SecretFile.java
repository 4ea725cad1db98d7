package dev.weft.internal.config;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The file that {@code WEFT_SECRET_FILE} names. Any thread may use it. */
public final class SecretFile {
    private static final int LONGEST = 8192;
    private static final Pattern COMMENT = Pattern.compile("(?m)(^|\\s)#.*");
    private static final Pattern KEY = Pattern.compile("(?m)^\\s*+(export\\s++)?WEFT_SECRET\\s*+=");

    /** A long word without a folder or a suffix, or else base 64, which has slashes but is never all in lower case. */
    private static final Pattern LIKE_A_SECRET =
            Pattern.compile("(?!.*\\.[a-z]{2,6}$)[^/]{22,}|(?=.*[A-Z])[\\w+/=,'\"\\s-]{22,}");

    /** What each pipe has held, by its inode. A pipe can be read only once, and a process may open many contexts. */
    private static final Map<Object, Secrets> OF_PIPES = new HashMap<>();

    private SecretFile() {}

    /**
     * Returns what gives the file's present secrets. A pipe is read now, and never again.
     *
     * @throws IllegalArgumentException here or from the result, if the file cannot be read or holds no valid secrets
     */
    public static Supplier<Secrets> open(String name) {
        BasicFileAttributes attributes = attributesOf(name);
        if (!attributes.isOther()) {
            return () -> {
                // To open a pipe that has taken its place would block every handshake of the process.
                if (attributesOf(name).isOther()) {
                    throw invalid(name, "It is no longer an ordinary file.");
                }
                return read(name);
            };
        }
        synchronized (OF_PIPES) {
            Secrets secrets = OF_PIPES.computeIfAbsent(List.of(name, attributes.fileKey()), _ -> read(name));
            return () -> secrets;
        }
    }

    /** Returns a file's name as messages may quote it. It may be the secret itself, given to the wrong setting. */
    static String shown(String name) {
        return LIKE_A_SECRET.matcher(name).matches() && !new File(name).exists() ? Secrets.HIDDEN : name;
    }

    private static BasicFileAttributes attributesOf(String name) {
        try {
            return Files.readAttributes(Path.of(name), BasicFileAttributes.class);
        } catch (IOException | InvalidPathException failure) {
            throw unreadable(name, failure);
        }
    }

    private static Secrets read(String name) {
        byte[] bytes;
        try (InputStream input = Files.newInputStream(Path.of(name))) {
            bytes = input.readNBytes(LONGEST + 1);
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
        if (bytes.length > LONGEST) {
            throw invalid(name, "It is over " + LONGEST + " bytes long.");
        }
        try {
            return Secrets.parse(
                    KEY.matcher(COMMENT.matcher(ConfigFile.decode(bytes)).replaceAll(""))
                            .replaceAll(""));
        } catch (IllegalArgumentException refused) {
            throw invalid(name, String.valueOf(refused.getMessage()));
        }
    }

    private static IllegalArgumentException unreadable(String name, Exception cause) {
        if (!shown(name).equals(name)) {
            return invalid(
                    name,
                    "There is no such file. If that is the secret itself, give it as " + SecurityKeys.SECRET + ".");
        }
        return invalid(
                name, cause instanceof NoSuchFileException ? "There is no such file." : "It cannot be read: " + cause);
    }

    private static IllegalArgumentException invalid(String name, String problem) {
        return new IllegalArgumentException(
                Log.escape("Invalid setting " + SecurityKeys.SECRET_FILE + "=" + shown(name) + ". " + problem));
    }
}
