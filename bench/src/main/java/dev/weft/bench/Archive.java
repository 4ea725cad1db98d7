package dev.weft.bench;

import dev.weft.bench.model.Case;
import dev.weft.bench.model.Results;
import dev.weft.bench.report.Chart;
import dev.weft.bench.report.Csv;
import dev.weft.bench.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A folder of results from one machine, with their charts. */
final class Archive {
    final Path folder;
    final Results results;

    private final Path csv;

    /** Reads what the folder holds already. */
    Archive(Path folder) throws IOException {
        this.folder = folder;
        csv = folder.resolve("results.csv");
        results = Files.exists(csv) ? Csv.read(csv, Archive::withTargets) : new Results();
    }

    /** Notes the machine, or throws {@link IllegalArgumentException} if the figures here are another's. */
    void claimFor(String machine) throws IOException {
        Path note = Files.createDirectories(folder).resolve("machine.txt");
        if (Files.exists(csv)
                && Files.exists(note)
                && !Files.readString(note).strip().equals(machine)) {
            throw new IllegalArgumentException(folder + " holds figures from "
                    + Files.readString(note).strip() + ". Remove it, or choose another folder with --out");
        }
        Files.writeString(note, machine + "\n");
    }

    void save() throws IOException {
        Csv.write(results, csv);
        for (Suite suite : Catalog.SUITES) {
            for (Chart chart : suite.charts(results)) {
                Path file = folder.resolve(chart.name() + ".svg");
                if (chart.isEmpty()) {
                    Files.deleteIfExists(file);
                } else {
                    Files.writeString(file, chart.toSvg(Catalog.NAMES));
                }
            }
        }
    }

    private static Case withTargets(String suite, Case recorded) {
        return Catalog.SUITES.stream()
                .filter(each -> each.name().equals(suite))
                .flatMap(each -> each.groups(false).stream().flatMap(List::stream))
                .filter(recorded::isSameFigureAs)
                .findFirst()
                .orElse(recorded);
    }
}
