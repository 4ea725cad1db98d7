package dev.weft.bench.report;

import java.util.List;

/** A picture of some results. */
public interface Chart {
    /** Returns its file's name, without the ending. */
    String name();

    /** Tells whether too little has been measured to draw it. */
    boolean isEmpty();

    /** Draws it. A contender's colour comes from its place in the list, so it is the same in every chart. */
    String toSvg(List<String> contenders);
}
