/** A Netty transport on Weft. */
@SuppressWarnings("requires-automatic") // Reactor has no module descriptor.
module dev.weft.netty {
    requires transitive dev.weft;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires static io.vertx.core;
    requires static org.jspecify;
    requires static org.reactivestreams;
    requires static reactor.core;
    requires static reactor.netty.core;

    exports dev.weft.netty;
    exports dev.weft.netty.reactor;
    exports dev.weft.netty.vertx;
}
