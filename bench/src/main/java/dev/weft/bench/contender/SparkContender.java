package dev.weft.bench.contender;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Spark with Weft or without. An application takes half a minute to start and compile, so it stays up for all runs
 * of a suite. Spark by itself uses TCP in every case, and so needs only one.
 */
public final class SparkContender implements Contender {
    private final String name;
    private final String mainClass;
    private final boolean usesWeft;
    private final Map<Transport, SparkApplication> applications = new HashMap<>();

    /** The main class is one of weft-spark's benchmarks. */
    public SparkContender(String name, String mainClass, boolean usesWeft) {
        this.name = name;
        this.mainClass = mainClass;
        this.usesWeft = usesWeft;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException {
        SparkApplication application = applicationFor(usesWeft ? measured.transport() : Transport.TCP, testbed);
        application.startWarmUp(measured);
        return new Instance() {
            @Override
            public void connect() throws IOException, InterruptedException {
                application.finishWarmUp();
            }

            @Override
            public Map<String, Double> takeTurn() throws IOException, InterruptedException {
                return application.takeTurn(measured);
            }
        };
    }

    private SparkApplication applicationFor(Transport transport, Testbed testbed) throws IOException {
        SparkApplication application = applications.get(transport);
        if (application == null) {
            application = new SparkApplication(name, mainClass, usesWeft, transport, testbed);
            applications.put(transport, application);
        }
        return application;
    }

    @Override
    public void finish() {
        applications.values().forEach(SparkApplication::close);
        applications.clear();
    }
}
