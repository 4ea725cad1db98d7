package dev.weft.fuzz;

/** The fuzz targets run without a test library. */
final class Check {
    private Check() {}

    static void that(boolean holds, String rule) {
        if (!holds) {
            throw new AssertionError(rule);
        }
    }
}
