package dev.weft.bench.report;

import dev.weft.bench.measure.Result;
import dev.weft.bench.measure.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Rewrites the parts of {@code performance.md} that lie between {@code <!-- NAME -->} and {@code <!-- end -->}. */
public record Docs(Path folder) {
    private static final String END = "<!-- end -->";

    public void writeMachine(String description) throws IOException {
        replace("machine", description + ".\n");
    }

    public void writeTable(Suite suite, List<Result> results) throws IOException {
        replace(suite.name(), Table.of(suite, results).replaceAll(" {2,}", " ").replaceAll("-{4,}", "---"));
    }

    public void writeChart(List<Result> results) throws IOException {
        Files.writeString(folder.resolve("headline.svg"), Chart.of(results));
    }

    private void replace(String name, String text) throws IOException {
        Path file = folder.resolve("performance.md");
        String page = Files.readString(file);
        String marker = "<!-- " + name + " -->";
        int start = page.indexOf(marker);
        int end = page.indexOf(END, start);
        if (start < 0 || end < 0) {
            throw new IllegalArgumentException(file + " has no part from " + marker + " to " + END);
        }
        Files.writeString(file, page.substring(0, start) + marker + "\n\n" + text + "\n" + page.substring(end));
    }
}
