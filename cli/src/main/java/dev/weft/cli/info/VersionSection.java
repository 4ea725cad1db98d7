package dev.weft.cli.info;

import dev.weft.cli.Version;
import java.io.PrintWriter;

/** What a bug report should name. */
final class VersionSection implements Section {
    private final String java = Runtime.version() + " (" + System.getProperty("java.vendor") + ")";
    private final String system = String.join(
            " ", System.getProperty("os.name"), System.getProperty("os.version"), System.getProperty("os.arch"));

    @Override
    public String name() {
        return "version";
    }

    @Override
    public Object data() {
        return Json.object("weft", Version.number(), "java", java, "system", system);
    }

    @Override
    public void print(PrintWriter out) {
        out.println("# Weft:   " + Version.number());
        out.println("# Java:   " + java);
        out.println("# System: " + system);
    }
}
