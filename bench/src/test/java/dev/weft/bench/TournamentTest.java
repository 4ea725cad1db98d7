package dev.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Rig;
import dev.weft.bench.model.Case;
import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import dev.weft.bench.suite.Headline;
import dev.weft.bench.suite.Sizes;
import dev.weft.bench.suite.Suite;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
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
        assertThat(text.toString()).contains("[6/6, ", "Targets met: 1; unclear: 1; missed: 0. Failed runs: 0.");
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
                .contains("weft failed: out of figures", "met: 0; unclear: 0; missed: 0. Failed runs: 1.");
        assertThat(folder.resolve("results.csv")).content().contains(",ucx,0.1,");
    }

    @Test
    void aSweepIsDrawn() throws Exception {
        run(new Sizes(), 0, 1, scripted("weft", 100, 200, 900, 9e3, 1e5, 7e6));

        Document chart = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("latency-shm.svg").toFile());
        assertThat(chart.getElementsByTagName("circle").getLength()).isEqualTo(6);
        assertThat(chart.getDocumentElement().getTextContent()).contains("weft", "64 MiB", "10,000", "Lower is better");
        assertThat(folder.resolve("bandwidth-shm.svg")).doesNotExist();
    }

    private boolean run(Suite suite, int group, int runs, Contender... contenders) throws Exception {
        List<Case> cases = suite.groups(true).get(group);
        PrintWriter out = new PrintWriter(text);
        return new Tournament(seconds -> new Rig(folder, folder, 0, 1, seconds), folder, out, out)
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
