package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import dev.weft.cli.Main;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** A file in which each line is a name and then options. Several files give every combination of their lines. */
final class BatchFile {
    private static final Pattern WORD = Pattern.compile("[^\\h\\v\\uFEFF\\u200B\\x1A]+");

    private record Line(int number, String name, List<String> options) {}

    private final Path path;
    private final List<Line> lines = new ArrayList<>();

    private BatchFile(Path path) {
        this.path = path;
    }

    /** Reads a file and checks every line of it. */
    static BatchFile read(Path path) {
        BatchFile file = new BatchFile(path);
        try {
            List<String> text = decode(Files.readAllBytes(path)).lines().toList();
            for (int index = 0; index < text.size(); index++) {
                file.add(index + 1, text.get(index));
            }
        } catch (NoSuchFileException e) {
            throw new Failure("there is no batch file " + path, e);
        } catch (IOException e) {
            throw new Failure("cannot read the batch file " + path + ": " + e.getMessage(), e);
        }
        if (file.lines.isEmpty()) {
            throw new Failure(path + " holds no test; a line looks like: small -t tag_lat -s 8");
        }
        return file;
    }

    /** Returns the cases that these files make of the given parameters; with no file, just that one. */
    static List<Case> expand(Parameters base, List<BatchFile> files) {
        List<Case> cases = List.of(new Case(List.of(), base));
        for (BatchFile file : files) {
            cases = cases.stream()
                    .flatMap(outer -> file.lines.stream().map(line -> file.apply(line, outer)))
                    .toList();
        }
        return cases;
    }

    Path path() {
        return path;
    }

    private void add(int number, String text) {
        List<String> words = WORD.matcher(text)
                .results()
                .map(MatchResult::group)
                .takeWhile(word -> !word.startsWith("#"))
                .toList();
        if (words.isEmpty()) {
            return;
        }
        Line line = new Line(number, words.getFirst(), words.subList(1, words.size()));
        if (line.name().matches("-\\p{Alpha}")) {
            throw fault(line, "it starts with the option " + line.name() + "; put the test's name first");
        }
        apply(line, new Case(List.of(), new Parameters()));
        lines.add(line);
    }

    private Case apply(Line line, Case outer) {
        Parameters parameters = outer.parameters().copy();
        try {
            CommandLine parser = Main.configure(new CommandLine(new TestOptions(parameters)));
            parser.parseArgs(line.options().toArray(String[]::new));
        } catch (ParameterException e) {
            throw fault(line, Main.explain(e));
        }
        if (parameters.has(Flag.LOOPBACK) && !outer.parameters().has(Flag.LOOPBACK)) {
            throw fault(line, "-l belongs on the command line");
        }
        return new Case(
                Stream.concat(outer.names().stream(), Stream.of(line.name())).toList(), parameters);
    }

    private Failure fault(Line line, String reason) {
        return new Failure(path + ", line " + line.number() + ": " + reason);
    }

    /** Decodes UTF-8, UTF-16 with or without a byte order mark, or else Windows-1252. */
    private static String decode(byte[] bytes) {
        if (bytes.length >= 2) {
            int start = (bytes[0] & 0xFF) << 8 | (bytes[1] & 0xFF);
            if (start == 0xFFFE || bytes[1] == 0) {
                return new String(bytes, StandardCharsets.UTF_16LE);
            }
            if (start == 0xFEFF || bytes[0] == 0) {
                return new String(bytes, StandardCharsets.UTF_16BE);
            }
        }
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException _) {
            return new String(bytes, Charset.forName("windows-1252"));
        }
    }
}
