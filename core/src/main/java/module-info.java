/** UCX in pure Java. On Linux, run with {@code --enable-native-access=dev.weft}. */
@SuppressWarnings("module") // weft-uct is built later, and is optional.
module dev.weft {
    requires jdk.net;
    requires static org.jspecify;
    requires static jdk.jfr;
    requires static java.management;

    exports dev.weft;
    exports dev.weft.internal.config to
            dev.weft.uct;
    exports dev.weft.internal.foreign to
            dev.weft.uct;
    exports dev.weft.internal.io to
            dev.weft.uct;
    exports dev.weft.internal.io.linux to
            dev.weft.uct;
    exports dev.weft.internal.io.loop to
            dev.weft.uct;
    exports dev.weft.internal.memory to
            dev.weft.uct;
    exports dev.weft.internal.transport to
            dev.weft.uct;
    exports dev.weft.internal.transport.outofband to
            dev.weft.uct;
    exports dev.weft.internal.transport.system to
            dev.weft.uct;
    exports dev.weft.internal.util to
            dev.weft.uct;

    uses dev.weft.internal.transport.system.Plugin;
}
