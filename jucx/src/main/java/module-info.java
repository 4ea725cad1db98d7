/** The API of JUCX on Weft. Run with {@code --enable-native-access=dev.weft,dev.weft.jucx}. */
module dev.weft.jucx {
    requires dev.weft;
    requires static org.jspecify;

    exports org.openucx.jucx;
    exports org.openucx.jucx.ucp;
    exports org.openucx.jucx.ucs;
}
