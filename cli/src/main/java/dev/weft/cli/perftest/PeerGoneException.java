package dev.weft.cli.perftest;

import dev.weft.cli.Failure;

/** The other end left in the middle of a run. It prints the reason itself, if it can. */
final class PeerGoneException extends Failure {
    private static final long serialVersionUID = 1;

    PeerGoneException(String how) {
        super("the other end is gone (" + how + ")");
    }
}
