/**
 * A Spark shuffle on Weft. Users name {@link dev.weft.spark.WeftShuffleManager}; the rest is private.
 *
 * <pre>
 * reducer    WeftShuffleReader, Spark's fetch iterator, WeftBlockStoreClient, BlockClient, Connection, Fetch
 * wire       WindowRequest, answered by WindowReply or Refusal
 * mapper     BlockServer, ServedWindow, MappedFiles, the files of Spark's own writer
 * driver     ServerDirectory
 * </pre>
 */
@NullMarked
package dev.weft.spark;

import org.jspecify.annotations.NullMarked;
