package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An interface's endpoints. A closed one stays here until the driver has returned all its completions. */
final class EndpointTable {
    private final Interface owner;
    private final Map<Long, Endpoint> byAddress = new HashMap<>();
    private final List<Endpoint> closing = new ArrayList<>();

    EndpointTable(Interface owner) {
        this.owner = owner;
    }

    /** Makes an endpoint from a {@code uct_ep_params_t} that lacks only its field mask and its interface. */
    Endpoint create(long parameters, long fields, Endpoint.Events events) {
        Memory.putLong(parameters, fields);
        Memory.putLong(parameters + Layout.CREATE_INTERFACE, owner.address);
        BufferPool.Block memory = owner.buffers.take(Endpoint.BLOCK_SIZE);
        try {
            Endpoint endpoint = new Endpoint(owner, owner.library.create("uct_ep_create", parameters), memory, events);
            byAddress.put(endpoint.address, endpoint);
            return endpoint;
        } catch (WeftException refused) {
            owner.buffers.give(memory);
            throw refused;
        }
    }

    void onError(long address, int status) {
        Endpoint failed = byAddress.get(address);
        if (failed != null) {
            failed.fail(status, "the connection failed");
        }
    }

    void destroyLater(Endpoint endpoint) {
        closing.add(endpoint);
    }

    boolean hasClosing() {
        return !closing.isEmpty();
    }

    /** Destroys and frees the closed endpoints that the driver has finished with, and returns how many. */
    int destroyFinished() {
        int count = 0;
        for (int index = closing.size() - 1; index >= 0; index--) {
            Endpoint endpoint = closing.get(index);
            if (endpoint.cancel()) {
                closing.remove(index);
                endpoint.destroy();
                endpoint.free();
                count++;
            }
        }
        return count;
    }

    void destroy(long address) {
        byAddress.remove(address);
        DeviceEvents events = owner.domain.events();
        if (events != null) {
            events.destroy(address);
        } else {
            owner.library.call("uct_ep_destroy", address);
        }
    }

    /** Destroys all, even those whose completions do not come in time. The memory of those stays for {@link #free}. */
    void destroyAll() {
        List.copyOf(byAddress.values()).forEach(Endpoint::close);
        owner.runUntil(() -> {
            destroyFinished();
            return closing.isEmpty();
        });
        closing.forEach(Endpoint::destroy);
    }

    /** Frees the rest, once the interface is closed and so cannot write to their completions. */
    void free() {
        closing.forEach(Endpoint::free);
        closing.clear();
    }
}
