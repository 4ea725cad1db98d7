/** Groups of ranks, and collective operations among them. */
module dev.weft.collectives {
    requires transitive dev.weft;
    requires static org.jspecify;

    exports dev.weft.collectives;
}
