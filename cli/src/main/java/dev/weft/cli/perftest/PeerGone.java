package dev.weft.cli.perftest;

import dev.weft.cli.Failure;

/** The other end left in the middle of a run. If it could, it has said why itself. */
final class PeerGone extends Failure {
    private static final long serialVersionUID = 1;

    PeerGone(String how) {
        super("the other end is gone (" + how + ")");
    }
}
