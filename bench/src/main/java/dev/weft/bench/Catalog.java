package dev.weft.bench;

import dev.weft.bench.contender.Aeron;
import dev.weft.bench.contender.ArenaWeft;
import dev.weft.bench.contender.Burdened;
import dev.weft.bench.contender.ColdStart;
import dev.weft.bench.contender.Contender;
import dev.weft.bench.contender.Floor;
import dev.weft.bench.contender.Growth;
import dev.weft.bench.contender.Jucx;
import dev.weft.bench.contender.Libfabric;
import dev.weft.bench.contender.NativeUcx;
import dev.weft.bench.contender.NettyProgram;
import dev.weft.bench.contender.SparkShuffle;
import dev.weft.bench.contender.TunedUcx;
import dev.weft.bench.contender.Weft;
import dev.weft.bench.contender.WeftLoop;
import dev.weft.bench.suite.Crowd;
import dev.weft.bench.suite.Headline;
import dev.weft.bench.suite.JucxApi;
import dev.weft.bench.suite.Mixed;
import dev.weft.bench.suite.Netty;
import dev.weft.bench.suite.Operations;
import dev.weft.bench.suite.Scale;
import dev.weft.bench.suite.Shuffle;
import dev.weft.bench.suite.Sizes;
import dev.weft.bench.suite.Startup;
import dev.weft.bench.suite.Suite;
import dev.weft.bench.suite.Tail;
import java.util.List;

/** All contenders and suites, in the order in which they run. */
final class Catalog {
    static final List<Contender> CONTENDERS = List.of(
            new Weft(),
            WeftLoop.TAGGED,
            Burdened.WEFT,
            Growth.WEFT,
            new ColdStart(),
            NettyProgram.ON_WEFT,
            new NativeUcx(),
            new TunedUcx(),
            new Libfabric(),
            new Aeron(),
            new Floor(),
            new ArenaWeft(),
            WeftLoop.ACTIVE,
            Burdened.BASELINE,
            Growth.BASELINE,
            Jucx.ON_WEFT,
            Jucx.NATIVE,
            NettyProgram.EPOLL,
            NettyProgram.EPOLL_UNIX,
            SparkShuffle.onWeft(),
            SparkShuffle.stock());

    static final List<Suite> SUITES = List.of(
            new Headline(),
            new Operations(),
            new Sizes(),
            new Tail(),
            new Mixed(),
            new Crowd(),
            new Scale(),
            new Startup(),
            new JucxApi(),
            new Netty(),
            new Shuffle());

    /** Several contenders are called weft, each in its own suites. */
    static final List<String> NAMES =
            CONTENDERS.stream().map(Contender::name).distinct().toList();

    private Catalog() {}
}
