package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** One of libuct's transports on one device, with the memory domain that it belongs to. */
public record Resource(Domain domain, String transport, String device, int type) {
    /**
     * Lists all that this host has.
     *
     * @param failures gets the name of each memory domain that cannot be opened, and why
     */
    public static List<Resource> survey(Library library, BiConsumer<String, WeftException> failures) {
        List<Resource> found = new ArrayList<>();
        for (long component : components(library)) {
            for (String domain : domains(library, component)) {
                try {
                    synchronized (Domain.OPENING) {
                        list(library, component, domain, found);
                    }
                } catch (WeftException failure) {
                    failures.accept(domain, failure);
                }
            }
        }
        return found;
    }

    public boolean isNetwork() {
        return type == Layout.TYPE_NETWORK;
    }

    public boolean isSharedMemory() {
        return type == Layout.TYPE_SHARED_MEMORY;
    }

    private static long[] components(Library library) {
        try (Scratch scratch = new Scratch()) {
            long list = scratch.room();
            long count = scratch.room();
            library.require("uct_query_components", list, count);
            long[] components = new long[Memory.getInt(count)];
            for (int index = 0; index < components.length; index++) {
                components[index] = Memory.getLong(Memory.getLong(list) + (long) index * Long.BYTES);
            }
            library.call("uct_release_component_list", Memory.getLong(list));
            return components;
        }
    }

    private static List<String> domains(Library library, long component) {
        try (Scratch scratch = new Scratch()) {
            long query = scratch.room();
            Memory.putLong(query, Layout.COMPONENT_ASKS_COUNT);
            library.require("uct_component_query", component, query);
            long count = Memory.getInt(query + Layout.COMPONENT_DOMAIN_COUNT);
            long names = scratch.room(count * Layout.DOMAIN_NAME_SIZE + Layout.ROOM);
            Memory.putLong(query, Layout.COMPONENT_ASKS_DOMAINS);
            Memory.putLong(query + Layout.COMPONENT_DOMAINS, names);
            library.require("uct_component_query", component, query);
            List<String> domains = new ArrayList<>();
            for (long index = 0; index < count; index++) {
                domains.add(Calls.string(names + index * Layout.DOMAIN_NAME_SIZE));
            }
            return domains;
        }
    }

    private static void list(Library library, long component, String name, List<Resource> found) {
        long opened = Domain.open(library, component, name);
        try (Scratch scratch = new Scratch()) {
            Domain domain = new Domain(library, component, name, opened);
            long list = scratch.room();
            long count = scratch.room();
            library.require("uct_md_query_tl_resources", opened, list, count);
            for (long index = 0; index < Memory.getInt(count); index++) {
                long entry = Memory.getLong(list) + index * Layout.RESOURCE_SIZE;
                String transport = Calls.string(entry + Layout.RESOURCE_TRANSPORT);
                String device = Calls.string(entry + Layout.RESOURCE_DEVICE);
                int type = Memory.getInt(entry + Layout.RESOURCE_TYPE);
                found.add(new Resource(domain, transport, device, type));
            }
            library.call("uct_release_tl_resource_list", Memory.getLong(list));
        } finally {
            library.call("uct_md_close", opened);
        }
    }
}
