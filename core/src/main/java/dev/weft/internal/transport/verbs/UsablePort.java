package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.RdmaPort;

/** A port that lanes may use, and the memory domain of its device. */
record UsablePort(RdmaPort port, VerbsDomain domain) {}
