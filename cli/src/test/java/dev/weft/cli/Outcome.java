package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** How a command ended, and what it printed. */
public record Outcome(int status, String out, String err) {
    /** Runs a command line, whose words are separated by spaces, in this JVM. */
    public static Outcome of(String commandLine) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(new PrintWriter(out), new PrintWriter(err), commandLine.split(" ", -1));
        return new Outcome(status, out.toString(), err.toString());
    }

    /** Asserts success, and returns the lines printed. */
    public List<String> lines() {
        assertThat(status).as("status, with%n%s%s", out, err).isZero();
        return out.lines().toList();
    }

    /** Asserts a failure without a stack trace, and returns the message. */
    public String complaint() {
        assertThat(status).as("status, with%n%s%s", out, err).isIn(1, 2);
        assertThat(err).doesNotContain("\tat ");
        return err;
    }
}
