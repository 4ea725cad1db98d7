/** UCX's status codes and memory types. */
@NullMarked
package org.openucx.jucx.ucs;

import org.jspecify.annotations.NullMarked;
