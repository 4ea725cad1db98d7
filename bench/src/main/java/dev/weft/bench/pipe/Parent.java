package dev.weft.bench.pipe;

import java.io.IOException;
import java.io.OutputStream;

/** The process that started this one. The loops never look at their peer, so they must not outlive it. */
final class Parent {
    private Parent() {}

    /** Has this JVM exit when its parent does. */
    static void follow() {
        Thread.ofPlatform().daemon().start(Parent::exitAtEndOfInput);
    }

    /** Standard input is a pipe that the parent holds and never writes to. */
    private static void exitAtEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("lost the parent: " + e);
        }
        System.exit(1);
    }
}
