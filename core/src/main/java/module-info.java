/** UCX in pure Java. Run with {@code --enable-native-access=dev.weft}. */
module dev.weft {
    requires static org.jspecify;
    requires static jdk.jfr;

    exports dev.weft;
}
