/** What the rest of the JUCX API shares: callbacks, the exception, and the addresses of buffers. */
@NullMarked
package org.openucx.jucx;

import org.jspecify.annotations.NullMarked;
