package dev.weft.spark;

/** What the driver decides once for a whole application, since an executor without Weft cannot serve one with it. */
sealed interface Terms {
    /** Leaves the shuffle to Spark. The reason follows the word "because". */
    record StepAside(String reason) implements Terms {}

    /**
     * Runs the shuffle on Weft. The terms do not say how securely: each executor takes that from its own settings.
     *
     * @param salt random bits for the application's secret, in an array so that no {@code toString} shows them
     */
    @SuppressWarnings("ArrayRecordComponent")
    record UseWeft(byte[] salt) implements Terms {}
}
