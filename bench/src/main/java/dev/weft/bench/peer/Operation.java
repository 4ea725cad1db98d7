package dev.weft.bench.peer;

import java.util.Locale;

/** What a client and a server do. The names follow ucx_perftest's: LAT is a ping-pong, and BW a one-way flow. */
public enum Operation {
    TAG_LAT,
    TAG_BW,
    UCP_AM_LAT,
    UCP_AM_BW,
    STREAM_BW,

    /** Tagged messages, sent from memory that the library allocated. */
    REGION_BW,
    NETTY_LAT,
    NETTY_BW,

    /** The stage of a Spark job that fetches the shuffled blocks. */
    SPARK_FETCH,

    /** The part of that stage in which tasks wait for a block. */
    SPARK_WAIT,
    SPARK_JOB;

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isPingPong() {
        return name().endsWith("_LAT");
    }

    public boolean isNetty() {
        return name().startsWith("NETTY_");
    }

    public boolean isSpark() {
        return name().startsWith("SPARK_");
    }
}
