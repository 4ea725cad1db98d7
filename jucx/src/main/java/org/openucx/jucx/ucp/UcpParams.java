package org.openucx.jucx.ucp;

import java.util.LinkedHashMap;
import java.util.Map;
import org.openucx.jucx.UcxParams;

/** How a {@link UcpContext} is made. */
public class UcpParams extends UcxParams {
    final Map<String, String> settings = new LinkedHashMap<>();

    /** Starts with nothing set. */
    public UcpParams() {}

    @Override
    public UcpParams clear() {
        super.clear();
        settings.clear();
        return this;
    }

    /**
     * Overrides a setting of the environment. The key needs no {@code UCX_}. An unknown one only gets a warning, unless it
     * looks like a misspelling of {@code WEFT_SECRET} or {@code WEFT_SECRET_FILE}.
     */
    public UcpParams setConfig(String key, String value) {
        settings.put(key, value);
        return this;
    }

    /** Has no effect: tagged messages are always enabled. */
    public UcpParams requestTagFeature() {
        return this;
    }

    /** Has no effect: active messages are always enabled. */
    public UcpParams requestAmFeature() {
        return this;
    }

    /** Has no effect: put and get are always enabled. */
    public UcpParams requestRmaFeature() {
        return this;
    }

    /** Has no effect: peers' atomics are always served. */
    public UcpParams requestAtomic32BitFeature() {
        return this;
    }

    /** Has no effect: peers' atomics are always served. */
    public UcpParams requestAtomic64BitFeature() {
        return this;
    }

    /** Has no effect: waiting for events is always enabled. */
    public UcpParams requestWakeupFeature() {
        return this;
    }

    /** Has no effect: streams are always enabled. */
    public UcpParams requestStreamFeature() {
        return this;
    }

    /** Has no effect: exported keys are unsupported. */
    public UcpParams requestExportedMemFeature() {
        return this;
    }

    /** Has no effect: matching needs no such hint. */
    public UcpParams setTagSenderMask(long tagSenderMask) {
        return this;
    }

    /** Has no effect: a context is always thread-safe. */
    public UcpParams setMtWorkersShared(boolean mtWorkersShared) {
        return this;
    }

    /** Has no effect: the choice of transport does not depend on it. */
    public UcpParams setEstimatedNumEps(long estimatedNumEps) {
        return this;
    }
}
