package dev.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import dev.weft.bench.suite.Headline;
import dev.weft.bench.suite.Sizes;
import dev.weft.bench.suite.Startup;
import dev.weft.bench.suite.Suite;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.DoubleStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

class TournamentTest {
    @TempDir
    Path folder;

    private boolean addsRuns;
    private final StringWriter text = new StringWriter();
    private final List<String> turns = new ArrayList<>();

    @Test
    void contendersTakeTurnsAndAreJudgedByMedianAndBest() throws Exception {
        Suite suite = new Headline();

        assertThat(run(suite, 0, 3, scripted("weft", 100, 80, 200), scripted("ucx", 110, 120, 100)))
                .isTrue();

        assertThat(turns).containsExactly("weft", "ucx", "ucx", "weft", "weft", "ucx");
        assertThat(folder.resolve("results.csv"))
                .content()
                .contains("headline,shm,tag_lat,8,latency,us,weft,0.1,0.08,120.0,,,,0.1 0.08 0.2\n")
                .contains("us,ucx,0.11,0.1,18.2,1.10,1.25,1x met 1.15x unclear,0.11 0.12 0.1\n");
        assertThat(text.toString()).contains("[6/6, ", "Targets met: 1; unclear: 1; missed: 0.", "Failed runs: 0.");
    }

    @Test
    void aHigherRateIsBetter() throws Exception {
        run(new Headline(), 1, 2, scripted("weft", 10, 20), scripted("ucx", 25, 25));

        assertThat(folder.resolve("results.csv"))
                .content()
                .contains("million/s,weft,75,100,66.7,", "ucx,40,40,0.0,1.88,2.50,1.5x met 3x missed,");
    }

    @Test
    void aFailedRunIsReportedAndTheOthersGoOn() throws Exception {
        assertThat(run(new Headline(), 0, 1, scripted("weft"), scripted("ucx", 100)))
                .isFalse();

        assertThat(text.toString())
                .contains("weft failed: out of figures", "met: 0; unclear: 0; missed: 0.", "Failed runs: 1.");
        assertThat(folder.resolve("results.csv")).content().contains(",ucx,0.1,");
    }

    @Test
    void aSweepIsDrawn() throws Exception {
        run(new Sizes(), 0, 1, scripted("weft", 100, 200, 900, 9e3, 1e5, 7e6));

        Document chart = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("latency-shm.svg").toFile());
        assertThat(chart.getElementsByTagName("circle").getLength()).isEqualTo(6);
        assertThat(chart.getDocumentElement().getTextContent()).contains("weft", "16 MiB", "10,000", "Lower is better");
        assertThat(folder.resolve("bandwidth-shm.svg")).doesNotExist();
    }

    @Test
    void aLaterRunReplacesOnlyItsOwnCasesOrAddsToThem() throws Exception {
        run(new Headline(), 0, 1, scripted("weft", 100), scripted("aeron", 300));
        run(new Headline(), 1, 1, scripted("weft", 10), scripted("ucx", 25));
        run(new Headline(), 0, 1, scripted("weft", 200), scripted("ucx", 150));
        addsRuns = true;
        run(new Headline(), 0, 1, scripted("weft", 400), scripted("ucx", 150));

        assertThat(Files.readAllLines(folder.resolve("results.csv")).stream().skip(1))
                .containsExactly(
                        "headline,shm,tag_lat,8,latency,us,weft,0.3,0.2,66.7,,,,0.2 0.4",
                        "headline,shm,tag_lat,8,latency,us,ucx,0.15,0.15,0.0,0.50,0.75,1x missed 1.15x missed,0.15 0.15",
                        "headline,shm,tag_bw,8,rate,million/s,weft,100,100,0.0,,,,100",
                        "headline,shm,tag_bw,8,rate,million/s,ucx,40,40,0.0,2.50,2.50,1.5x met 3x missed,40");
        assertThat(folder.resolve("headline.svg")).content().contains("8 B latency", ">0.50×<", ">2.5×<");
    }

    @Test
    void chartsAreRedrawnFromTheFile() throws Exception {
        run(new Sizes(), 0, 1, scripted("weft", 100, 200, 900, 9e3, 1e5, 7e6));
        Path chart = folder.resolve("latency-shm.svg");
        String drawn = Files.readString(chart);
        Files.delete(chart);

        new Archive(folder).save();

        assertThat(chart).hasContent(drawn);
    }

    @Test
    void figuresThatCannotBePooledAreRefusedAndKept() throws Exception {
        new Archive(folder).claimFor("one machine");
        run(new Headline(), 0, 1, scripted("weft", 100));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Archive(folder).claimFor("another"))
                .withMessageContaining("one machine");

        Files.writeString(folder.resolve("results.csv"), "headline,shm\n", StandardOpenOption.APPEND);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Archive(folder))
                .withMessageContaining("line 3 of");
    }

    @Test
    void aLimitIsJudgedOnWeftsOwnFigure() throws Exception {
        run(new Startup(), 0, 1, scripted("weft", 4e8));
        run(new Startup(), 1, 1, scripted("weft", 6e8));

        assertThat(folder.resolve("results.csv")).content().contains("under 500 met,400", "under 500 missed,600");
    }

    private boolean run(Suite suite, int group, int runs, Contender... contenders) throws Exception {
        List<Case> cases = suite.groups(true).get(group);
        PrintWriter out = new PrintWriter(text);
        return new Tournament(
                        seconds -> new Rig(folder, folder, 0, 1, seconds), new Archive(folder), addsRuns, out, out)
                .run(List.of(new Heat(suite, cases, List.of(contenders), new Suite.Effort(runs, 1))));
    }

    private Contender scripted(String name, double... nanos) {
        PrimitiveIterator.OfDouble figures = DoubleStream.of(nanos).iterator();
        return new Contender() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public boolean runs(Workload workload) {
                return true;
            }

            @Override
            public Measurement measure(Workload workload, Rig rig) throws IOException {
                turns.add(name);
                if (!figures.hasNext()) {
                    throw new IOException("out of figures");
                }
                return new Measurement(figures.nextDouble());
            }
        };
    }
}
