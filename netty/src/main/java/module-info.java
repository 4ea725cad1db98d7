/** A Netty transport on Weft. */
module dev.weft.netty {
    requires transitive dev.weft;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires static org.jspecify;

    exports dev.weft.netty;
}
