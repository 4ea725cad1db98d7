package dev.weft.cli.perftest;

import java.io.PrintWriter;

/** What a server prints: the test that its client chose. */
final class ServerReport implements Report {
    private static final int WIDTH = 106;

    private final PrintWriter out;

    ServerReport(PrintWriter out) {
        this.out = out;
    }

    @Override
    public void beginCase(Case test) {
        Parameters parameters = test.parameters();
        String rule = "+" + "-".repeat(WIDTH) + "+";
        out.println(rule);
        print("Test:", parameters.kind().description + (test.names().isEmpty() ? "" : " (" + test.name() + ")"));
        print("Message size:", parameters.length());
        print("Window size:", parameters.effectiveWindow());
        if (parameters.kind().command == Command.ACTIVE) {
            print("AM header size:", parameters.headerLength);
        }
        out.println(rule);
        out.flush();
    }

    private void print(String label, Object value) {
        out.printf("| %-15s %-88s |%n", label, value);
    }
}
