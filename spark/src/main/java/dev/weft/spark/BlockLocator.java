package dev.weft.spark;

import java.io.IOException;
import java.nio.file.Path;

/** Finds a block in this executor's files. */
@FunctionalInterface
interface BlockLocator {
    record Location(Path file, long offset, long length) {}

    Location locate(Block block) throws IOException;
}
