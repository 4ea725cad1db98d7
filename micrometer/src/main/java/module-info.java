/** Meters for Weft. */
module dev.weft.micrometer {
    requires dev.weft;
    requires transitive micrometer.core;
    requires static org.jspecify;

    exports dev.weft.micrometer;
}
