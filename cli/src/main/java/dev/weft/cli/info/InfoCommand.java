package dev.weft.cli.info;

import dev.weft.Config;
import dev.weft.cli.Failure;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code info} command. */
@Command(
        name = "info",
        description = "Shows the version, devices, settings and protocols, as ucx_info does. The default is -v"
                + " --security -d.")
public final class InfoCommand implements Runnable {
    private final PrintWriter out;
    private List<PeerLocation> locations = List.of(PeerLocation.values());
    private String features = EndpointSection.FEATURES;

    @Option(names = "-v", description = "The versions of Weft, Java and the system.")
    boolean version;

    @Option(names = "--security", description = "Whether peers must authenticate, and which setting says so.")
    boolean security;

    @Option(names = "-d", description = "Transports and devices, with the reason for each that is unavailable.")
    boolean devices;

    @Option(
            names = {"-c", "-C"},
            description = "The settings in force, as lines for ucx.conf.")
    boolean settings;

    @Option(names = "-f", description = "The settings, each with its meaning, syntax, default and origin.")
    boolean documented;

    @Option(names = "-e", description = "An endpoint's lane, and its protocol for each message size.")
    boolean endpoints;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    /** Makes the command, with the writer for its output. */
    public InfoCommand(PrintWriter out) {
        this.out = out;
    }

    @Option(
            names = "-u",
            paramLabel = "LETTERS",
            description = "Like -e, for only these: t tagged, m active, s stream, r put and get, a atomic.")
    void features(String letters) {
        if (!letters.matches("[" + EndpointSection.FEATURES + "]+")) {
            throw new Failure("-u takes letters out of " + EndpointSection.FEATURES + ", not '" + letters + "'");
        }
        features = letters;
        endpoints = true;
    }

    @Option(names = "-P", paramLabel = "PEER", description = "Like -e, for only one peer: self, intra or inter.")
    void location(String name) {
        locations = Arrays.stream(PeerLocation.values())
                .filter(location -> location.name().equals(name.toUpperCase(Locale.ROOT)))
                .toList();
        if (locations.isEmpty()) {
            throw new Failure("-P takes self, intra or inter, not '" + name + "'");
        }
        endpoints = true;
    }

    @Override
    public void run() {
        List<Section> sections = gather();
        if (json) {
            Map<String, Object> all = Json.object();
            sections.forEach(section -> all.put(section.name(), section.data()));
            out.println(Json.write(all));
            return;
        }
        for (Section section : sections) {
            if (!section.equals(sections.getFirst())) {
                out.println();
            }
            section.print(out);
        }
    }

    private List<Section> gather() {
        boolean unasked = !(version || security || devices || settings || documented || endpoints);
        Config config = Config.fromEnvironment();
        List<Section> sections = new ArrayList<>();
        if (version || unasked) {
            sections.add(new VersionSection());
        }
        if (security || unasked) {
            sections.add(new SecuritySection(config));
        }
        if (devices || unasked) {
            sections.add(new DeviceSection(config));
        }
        if (settings || documented) {
            sections.add(new SettingsSection(config, documented));
        }
        if (endpoints) {
            sections.add(new EndpointSection(config, locations, features));
        }
        return sections;
    }
}
