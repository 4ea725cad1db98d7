/** What connections and protocols share: a peer's lanes, queues, credit and flushes, and the requests on them. */
@NullMarked
package dev.weft.internal.session;

import org.jspecify.annotations.NullMarked;
