/**
 * A Spark shuffle on Weft, and groups of barrier tasks. Users name {@link dev.weft.spark.WeftShuffleManager} or call
 * {@link dev.weft.spark.SparkGroups}; the rest is private.
 *
 * <pre>
 * reducer    WeftShuffleReader, Spark's fetch iterator, DeferredChecksums, WeftBlockStoreClient, BlockClient,
 *            ServerConnection, Fetch
 * wire       WindowRequest, answered by WindowReply or ErrorReply
 * mapper     BlockServer, ListenRange, ClientConnection, ServedWindow, IndexCache, ReadBuffers or MappedFiles,
 *            the files of Spark's own writer
 * driver     ServerDirectory, Terms
 * groups     SparkGroups, TaskRank, BarrierExchange
 * security   ShuffleSecurity, RpcCertificates, TrialHandshake
 * </pre>
 */
@NullMarked
package dev.weft.spark;

import org.jspecify.annotations.NullMarked;
