package dev.weft.bench;

import dev.weft.bench.contender.Aeron;
import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Floor;
import dev.weft.bench.contender.Jucx;
import dev.weft.bench.contender.Libfabric;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.contender.NettyEpoll;
import dev.weft.bench.contender.SparkShuffle;
import dev.weft.bench.contender.TunedUcx;
import dev.weft.bench.contender.Weft;
import dev.weft.bench.suite.Headline;
import dev.weft.bench.suite.JucxApi;
import dev.weft.bench.suite.Netty;
import dev.weft.bench.suite.Operations;
import dev.weft.bench.suite.Shuffle;
import dev.weft.bench.suite.Sizes;
import dev.weft.bench.suite.Suite;
import dev.weft.bench.suite.Tail;
import java.util.List;

/** All contenders and suites, in the order in which they run. */
final class Catalog {
    static final List<Contender> CONTENDERS = List.of(
            new Weft(),
            new NativeUcx(),
            new TunedUcx(),
            new Libfabric(),
            new Aeron(),
            new Floor(),
            Jucx.ON_WEFT,
            Jucx.NATIVE,
            NettyEpoll.TCP,
            NettyEpoll.UNIX,
            SparkShuffle.onWeft(),
            SparkShuffle.stock());

    static final List<Suite> SUITES = List.of(
            new Headline(), new Operations(), new Sizes(), new Tail(), new JucxApi(), new Netty(), new Shuffle());

    private Catalog() {}
}
