/** Weft's command line. Run with {@code --enable-native-access=dev.weft,dev.weft.cli}. */
module dev.weft.cli {
    requires dev.weft;
    requires info.picocli;
    requires java.management;
    requires jdk.net;
    requires static org.jspecify;

    opens dev.weft.cli to
            info.picocli;
    opens dev.weft.cli.info to
            info.picocli;
    opens dev.weft.cli.perftest to
            info.picocli;
}
