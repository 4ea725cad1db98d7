package dev.weft.bench;

import static dev.weft.bench.contender.Transport.SHM;
import static dev.weft.bench.contender.Transport.TCP;
import static dev.weft.bench.peer.Operation.NETTY_BW;
import static dev.weft.bench.peer.Operation.NETTY_LAT;
import static dev.weft.bench.peer.Operation.REGION_BW;
import static dev.weft.bench.peer.Operation.SPARK_FETCH;
import static dev.weft.bench.peer.Operation.SPARK_JOB;
import static dev.weft.bench.peer.Operation.SPARK_WAIT;
import static dev.weft.bench.peer.Operation.STREAM_BW;
import static dev.weft.bench.peer.Operation.TAG_BW;
import static dev.weft.bench.peer.Operation.TAG_LAT;
import static dev.weft.bench.peer.Operation.UCP_AM_BW;
import static dev.weft.bench.peer.Operation.UCP_AM_LAT;

import dev.weft.bench.contender.Case;
import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.JavaContender;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.contender.SparkShuffle;
import dev.weft.bench.contender.Transport;
import dev.weft.bench.measure.Suite;
import dev.weft.bench.peer.Library;
import dev.weft.bench.peer.Operation;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Everything that is measured. */
final class Suites {
    static final String HEADLINE = "headline";

    private static final List<Transport> BOTH = List.of(SHM, TCP);

    private Suites() {}

    static List<Suite> all(Path checkout) {
        Contender weft = JavaContender.of("Weft", Library.WEFT);
        Contender ucx = new NativeUcx("UCX", Map.of());
        return List.of(
                suite(
                        HEADLINE,
                        weft,
                        ucx,
                        0,
                        cases(BOTH, TAG_LAT, "8"),
                        cases(BOTH, TAG_BW, "8", "64K", "1M"),
                        cases(BOTH, UCP_AM_LAT, "8"),
                        cases(BOTH, UCP_AM_BW, "8"),
                        cases(List.of(SHM), REGION_BW, "64K", "1M")),
                suite(
                        "sizes",
                        weft,
                        ucx,
                        0,
                        cases(BOTH, TAG_LAT, "64", "512", "4K"),
                        cases(BOTH, TAG_BW, "64", "512", "4K")),
                suite(
                        "ucx-tuned",
                        weft,
                        new NativeUcx("UCX", Map.of("UCX_TCP_TX_SEG_SIZE", "1m", "UCX_TCP_RX_SEG_SIZE", "1m")),
                        0,
                        cases(List.of(TCP), TAG_BW, "64K", "1M")),
                suite(
                        "aeron",
                        weft,
                        JavaContender.of("Aeron", Library.AERON),
                        0,
                        cases(List.of(SHM), TAG_LAT, "8"),
                        cases(List.of(SHM), TAG_BW, "8", "64")),
                suite(
                        "jucx",
                        JavaContender.of("Weft", Library.JUCX),
                        JavaContender.of("JUCX", Library.JUCX)
                                .onNativeJucx(checkout.resolve("bench/target/rivals/jucx.jar")),
                        0,
                        cases(BOTH, TAG_LAT, "8"),
                        cases(BOTH, TAG_BW, "8")),
                suite(
                        "netty",
                        weft,
                        JavaContender.of("epoll", Library.NETTY_EPOLL),
                        0,
                        cases(BOTH, NETTY_LAT, "8"),
                        cases(BOTH, NETTY_BW, "64K")),
                suite(
                        "shuffle",
                        new SparkShuffle("Weft", true),
                        new SparkShuffle("Spark", false),
                        0,
                        cases(BOTH, SPARK_FETCH, "2G"),
                        cases(BOTH, SPARK_WAIT, "2G"),
                        cases(BOTH, SPARK_JOB, "2G")),
                suite(
                        "fairness",
                        JavaContender.of("crowded", Library.WEFT).crowded(),
                        JavaContender.of("alone", Library.WEFT),
                        0.8,
                        cases(BOTH, TAG_LAT, "8"),
                        cases(BOTH, TAG_BW, "8"),
                        cases(BOTH, STREAM_BW, "64K"),
                        cases(BOTH, NETTY_LAT, "8"),
                        cases(BOTH, NETTY_BW, "8", "64K")));
    }

    @SafeVarargs
    private static Suite suite(
            String name, Contender subject, Contender baseline, double leastRatio, List<Case>... groups) {
        Stream.Builder<Case> cases = Stream.builder();
        for (List<Case> group : groups) {
            group.forEach(cases);
        }
        return new Suite(
                name,
                subject,
                baseline,
                leastRatio,
                cases.build().sorted(Comparator.comparing(Case::transport)).toList());
    }

    private static List<Case> cases(List<Transport> transports, Operation operation, String... sizes) {
        return transports.stream()
                .flatMap(
                        transport -> Stream.of(sizes).map(size -> new Case(transport, operation, Case.parseSize(size))))
                .toList();
    }
}
