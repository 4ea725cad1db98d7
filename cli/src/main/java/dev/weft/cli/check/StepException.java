package dev.weft.cli.check;

import dev.weft.cli.Failure;

/** A step has failed at one end or both. Both know it, so they can go on to the next trial. */
final class StepException extends Failure {
    private static final long serialVersionUID = 1;

    final String step;

    /** An end's reason is empty if it saw nothing wrong. */
    StepException(String step, String here, String there) {
        super((here.isEmpty() ? "" : "here: " + here)
                + (here.isEmpty() || there.isEmpty() ? "" : "; ")
                + (there.isEmpty() ? "" : "there: " + there));
        this.step = step;
    }
}
