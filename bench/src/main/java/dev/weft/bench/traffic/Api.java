package dev.weft.bench.traffic;

import dev.weft.bench.model.Workload;

/** What both ends of a workload are written against. */
public enum Api {
    CORE,
    NETTY;

    public static Api of(Workload workload) {
        return workload.test().startsWith("netty_") ? NETTY : CORE;
    }
}
