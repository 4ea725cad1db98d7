package dev.weft.bench.suites;

import dev.weft.bench.measure.Suite;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Everything that is measured. */
public final class Suites {
    public static final String HEADLINE = "headline";

    private Suites() {}

    public static List<Suite> all(Path checkout) {
        return Stream.of(
                        UcxSuites.all(),
                        AeronSuites.all(),
                        BatchSuites.all(),
                        JucxSuites.all(checkout),
                        ThreadSuites.all(),
                        NettySuites.all(),
                        TlsSuites.all(),
                        LaneSuites.all(),
                        ServerSuites.all(),
                        PortableSuites.all(),
                        CollectiveSuites.all(),
                        SparkSuites.all(),
                        FairnessSuites.all())
                .flatMap(List::stream)
                .toList();
    }
}
