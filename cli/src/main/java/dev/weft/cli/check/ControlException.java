package dev.weft.cli.check;

import dev.weft.cli.Failure;

/** The two ends cannot talk, so no further trial can run. */
final class ControlException extends Failure {
    private static final long serialVersionUID = 1;

    /** The reason may quote the peer. */
    ControlException(String reason) {
        super(Report.escape(reason));
    }

    static ControlException malformed() {
        return new ControlException("the other end is not weft check, or has sent a malformed message");
    }
}
