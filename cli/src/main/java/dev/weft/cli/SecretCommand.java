package dev.weft.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The {@code secret} command. */
@Command(
        name = "secret",
        description = "Makes a secret of 256 random bits, for WEFT_SECRET or WEFT_SECRET_FILE.",
        footer = {
            "%nExamples:",
            "  export WEFT_SECRET=$(weft secret)",
            "  weft secret ~/weft.secret && export WEFT_SECRET_FILE=~/weft.secret"
        })
final class SecretCommand implements Callable<Integer> {
    private static final int BYTES = 32;

    private final PrintWriter out;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description = "Write it to this new file, which only its owner can read, instead of printing it.")
    @Nullable
    Path file;

    SecretCommand(PrintWriter out) {
        this.out = out;
    }

    /** The secret does not start with a dash, since a command would take it for an option. */
    static String generate(RandomGenerator random) {
        byte[] bytes = new byte[BYTES];
        String secret;
        do {
            random.nextBytes(bytes);
            secret = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
        } while (secret.startsWith("-"));
        return secret;
    }

    @Override
    public Integer call() throws IOException {
        String secret = generate(new SecureRandom());
        if (file == null) {
            out.println(secret);
            if (out.checkError()) {
                throw new Failure("cannot write to the standard output");
            }
            return 0;
        }
        OutputStream output = create(file);
        try (output) {
            output.write((secret + "\n").getBytes(StandardCharsets.US_ASCII));
        } catch (IOException e) {
            // Part of a secret could pass for a whole one.
            Files.deleteIfExists(file);
            throw new Failure("cannot write " + file + " (" + e.getMessage() + ")", e);
        }
        return 0;
    }

    /** The file has its permissions from the start, so no other user can have opened it. */
    private static OutputStream create(Path file) throws IOException {
        if (file.toString().isEmpty()) {
            throw new Failure("the file's name is empty");
        }
        try {
            return Channels.newOutputStream(Files.newByteChannel(
                    file,
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
        } catch (FileAlreadyExistsException e) {
            throw new Failure(file + " exists already, and is left as it is; name a new file", e);
        } catch (NoSuchFileException e) {
            throw new Failure("cannot create " + file + ", because its folder does not exist", e);
        } catch (AccessDeniedException e) {
            throw new Failure("cannot create " + file + ", because this user may not write to its folder", e);
        }
    }
}
