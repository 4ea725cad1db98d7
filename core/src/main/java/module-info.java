/** UCX in pure Java. Run with {@code --enable-native-access=dev.weft}. */
@SuppressWarnings("exports")
module dev.weft {
    requires static org.jspecify;
    requires static jdk.jfr;

    exports dev.weft;
}
