package dev.weft.cli.info;

import java.io.PrintWriter;

/** One part of the output. All text but settings is a {@code #} comment, so the output is a valid {@code ucx.conf}. */
interface Section {
    /** Returns its name in JSON. */
    String name();

    /** Returns its contents for {@link Json}. */
    Object data();

    void print(PrintWriter out);
}
