/** Weft's command line. Run with {@code --enable-native-access=dev.weft,dev.weft.cli,org.jline.terminal.ffm}. */
module dev.weft.cli {
    requires dev.weft;
    requires dev.weft.collectives;
    requires com.google.gson;
    requires info.picocli;
    requires java.logging;
    requires java.management;
    requires jdk.attach;
    requires jdk.net;
    requires org.jline.terminal;
    requires static org.jspecify;

    opens dev.weft.cli to
            info.picocli;
    opens dev.weft.cli.check to
            info.picocli;
    opens dev.weft.cli.info to
            info.picocli;
    opens dev.weft.cli.perftest to
            info.picocli;
    opens dev.weft.cli.run to
            info.picocli;
    opens dev.weft.cli.top to
            com.google.gson,
            info.picocli;
}
