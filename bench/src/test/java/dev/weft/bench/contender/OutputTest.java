package dev.weft.bench.contender;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputTest {
    private static final String CSV = """
            batch,iterations,50.0_percentile_lat,avg_lat,overall_lat,avg_bw,overall_bw,avg_mr,overall_mr
            tcp/tag_lat/8,1000,7.250,9.000,9.000,0.85,0.85,111111,111111
            tcp/tag_bw/8,1000,0.001,8.000,8.000,0.95,0.95,125000,125000
            tcp/tag_bw/64M,   8,0.001,1.0,1.0,1000.00,1000.00,16,16
            """;

    @Test
    void perftestGivesTheMedianOrTheMorePreciseOfRateAndBandwidth() throws IOException {
        assertThat(nanos("tag_lat", 8)).isEqualTo(7250);
        assertThat(nanos("tag_bw", 8)).isEqualTo(8000);
        assertThat(nanos("tag_bw", 64 << 20)).isCloseTo(64e6, withinPercentage(0.001));
        assertThatIOException().isThrownBy(() -> nanos("ucp_get", 8)).withMessageContaining("tcp/ucp_get/8");
    }

    @Test
    void libfabricGivesTheTimeOfOneTransfer() throws IOException {
        String output = """
                bytes   #sent   #ack     total       time     MB/sec    usec/xfer   Mxfers/sec
                8       1k      =1k      15k         0.00s     16.00       0.50       2.00
                """;

        assertThat(Libfabric.parse(output).nanos()).isEqualTo(500);
        assertThatIOException().isThrownBy(() -> Libfabric.parse("no provider"));
    }

    @Test
    void aServerThatDiesIsQuoted(@TempDir Path folder) {
        List<String> server = List.of("sh", "-c", "echo $WHY; exit 3");

        assertThatIOException()
                .isThrownBy(() -> new Rig(folder, folder, 0, 1, 1)
                        .runPair(Map.of("WHY", "no device"), server, Rig.freePort(), () -> List.of("true")))
                .withMessageContainingAll("never listened", "no device");
    }

    @Test
    void aProgramsFiguresAreFoundAmongItsWarnings() throws IOException {
        Measurement printed = new Measurement(1.5).with(Measurement.BYTES, 300).with("p99.9", 4e6);
        String output = "WARNING: a restricted method\n" + printed.toLine() + "\n";

        assertThat(Java.figures(output, 1)).containsExactly(printed);
        assertThatIOException().isThrownBy(() -> Java.figures(output, 2)).withMessageContaining("WARNING");
    }

    private static double nanos(String test, long size) throws IOException {
        return Perftest.parse(new Workload(Transport.TCP, test, size), CSV).nanos();
    }
}
