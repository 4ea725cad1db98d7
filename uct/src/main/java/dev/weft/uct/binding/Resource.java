package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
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
    public static List<Resource> discover(Library library, BiConsumer<String, WeftException> failures) {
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
        try (Scratch list = Arguments.struct();
                Scratch count = Arguments.struct()) {
            library.require("uct_query_components", list.address(), count.address());
            long[] components = new long[Memory.getInt(count.address())];
            for (int index = 0; index < components.length; index++) {
                components[index] = Memory.getLong(Memory.getLong(list.address()) + (long) index * Long.BYTES);
            }
            library.call("uct_release_component_list", Memory.getLong(list.address()));
            return components;
        }
    }

    private static List<String> domains(Library library, long component) {
        try (Scratch query = Arguments.struct()) {
            Memory.putLong(query.address(), Layout.COMPONENT_ASKS_COUNT);
            library.require("uct_component_query", component, query.address());
            int count = Memory.getInt(query.address() + Layout.COMPONENT_DOMAIN_COUNT);
            try (Scratch names = Scratch.of(count * Layout.DOMAIN_NAME_SIZE + Layout.STRUCT_LIMIT)) {
                Memory.putLong(query.address(), Layout.COMPONENT_ASKS_DOMAINS);
                Memory.putLong(query.address() + Layout.COMPONENT_DOMAINS, names.address());
                library.require("uct_component_query", component, query.address());
                List<String> domains = new ArrayList<>();
                for (long index = 0; index < count; index++) {
                    domains.add(Libc.string(names.address() + index * Layout.DOMAIN_NAME_SIZE));
                }
                return domains;
            }
        }
    }

    private static void list(Library library, long component, String name, List<Resource> found) {
        long opened = Domain.open(library, component, name);
        try (Scratch list = Arguments.struct();
                Scratch count = Arguments.struct()) {
            Domain domain = new Domain(library, component, name, opened);
            library.require("uct_md_query_tl_resources", opened, list.address(), count.address());
            for (long index = 0; index < Memory.getInt(count.address()); index++) {
                long entry = Memory.getLong(list.address()) + index * Layout.RESOURCE_SIZE;
                String transport = Libc.string(entry + Layout.RESOURCE_TRANSPORT);
                String device = Libc.string(entry + Layout.RESOURCE_DEVICE);
                int type = Memory.getInt(entry + Layout.RESOURCE_TYPE);
                found.add(new Resource(domain, transport, device, type));
            }
            library.call("uct_release_tl_resource_list", Memory.getLong(list.address()));
        } finally {
            library.call("uct_md_close", opened);
        }
    }
}
