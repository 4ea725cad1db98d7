/** Native UCX's drivers as transports of Weft. Run with {@code --enable-native-access=dev.weft,dev.weft.uct}. */
module dev.weft.uct {
    requires dev.weft;
    requires static org.jspecify;

    provides dev.weft.internal.transport.system.Plugin with
            dev.weft.uct.UctPlugin;
}
