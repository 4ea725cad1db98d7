package dev.weft.internal.config;

import dev.weft.internal.foreign.NativeAccess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;

/** The {@code ucx.conf} in the working directory, which anyone may have left in a folder such as {@code /tmp}. */
final class WorkingDirectoryFile {
    private WorkingDirectoryFile() {}

    /**
     * Returns the lines that may take effect.
     *
     * @param trusted the files that have been read from other places, of which this may be one
     */
    static List<Assignment> read(Path file, List<File> trusted, List<String> warnings, List<String> refusals)
            throws IOException {
        for (File other : trusted) {
            if (Files.isSameFile(file, other.toPath())) {
                // Its security settings keep their place in the order, so that they do not depend on where a program
                // starts.
                return ConfigFile.read(other.toPath(), warnings).stream()
                        .filter(line -> !SecurityKeys.contains(Catalog.resolve(line.key())))
                        .toList();
            }
        }
        String name = file.toAbsolutePath().normalize().toString();
        List<UserPrincipal> owners = trustedOwners();
        for (UserPrincipal owner : List.of(Files.getOwner(file, LinkOption.NOFOLLOW_LINKS), Files.getOwner(file))) {
            if (!owners.contains(owner)) {
                refusals.add("Ignored " + name + ", because it belongs to another user, " + owner.getName() + ".");
                return List.of();
            }
        }
        List<Assignment> allowed = new ArrayList<>();
        for (Assignment line : ConfigFile.read(file, warnings)) {
            String key = Catalog.resolve(line.key());
            if (key == null) {
                warnings.add(line.unknownKeyMessage());
            } else if (SecurityKeys.contains(key)) {
                refusals.add("Ignored " + key + " in " + name + ": a file in the working directory cannot set it. Use"
                        + " the environment, or ucx.conf in $HOME or $UCX_CONFIG_DIR.");
            } else {
                allowed.add(line);
            }
        }
        return allowed;
    }

    /** Returns this process's user and the system's, by files that they own, since a user need not have a name. */
    private static List<UserPrincipal> trustedOwners() throws IOException {
        if (NativeAccess.AVAILABLE) {
            return List.of(Files.getOwner(Path.of("/proc/self")), Files.getOwner(Path.of("/proc")));
        }
        Path own = Files.createTempFile("weft", null);
        try {
            return List.of(
                    Files.getOwner(own), Files.getOwner(own.toAbsolutePath().getRoot()));
        } finally {
            Files.delete(own);
        }
    }
}
