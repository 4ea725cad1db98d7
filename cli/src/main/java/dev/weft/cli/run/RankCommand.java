package dev.weft.cli.run;

import dev.weft.Context;
import dev.weft.cli.Failure;
import dev.weft.cli.Jvms;
import dev.weft.collectives.Group;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleReference;
import java.lang.module.ResolvedModule;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the command that each rank runs. */
final class RankCommand {
    private RankCommand() {}

    /** Takes the program and its arguments. A Java program gets this JDK, and Weft's jars ahead of its own. */
    static List<String> of(List<String> words, @Nullable String classPath) {
        String program = words.getFirst();
        boolean isJar = program.endsWith(".jar");
        if (isJar || program.endsWith(".java")) {
            if (!Files.isRegularFile(Path.of(program))) {
                throw new Failure("there is no file " + program);
            }
        } else if (classPath == null) {
            return words;
        }
        List<String> entries = new ArrayList<>(libraries());
        if (isJar) {
            // With -jar, the JVM would ignore the class path.
            entries.add(program);
        }
        if (classPath != null) {
            entries.add(classPath);
        }
        List<String> command = new ArrayList<>(
                Jvms.onClassPath(String.join(File.pathSeparator, entries), isJar ? mainClassOf(program) : program));
        command.addAll(words.subList(1, words.size()));
        return command;
    }

    private static List<String> libraries() {
        Stream<URI> drivers = ModuleLayer.boot()
                .configuration()
                .findModule("dev.weft.uct")
                .map(ResolvedModule::reference)
                .flatMap(ModuleReference::location)
                .stream();
        return Stream.concat(Stream.of(locationOf(Context.class), locationOf(Group.class)), drivers)
                .map(location -> Path.of(location).toString())
                .toList();
    }

    private static URI locationOf(Class<?> type) {
        return URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString());
    }

    private static String mainClassOf(String jar) {
        try (JarFile file = new JarFile(jar)) {
            Manifest manifest = file.getManifest();
            String name = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            if (name == null) {
                throw new Failure(jar + " names no Main-Class; give -cp " + jar + " and a class name");
            }
            return name.strip();
        } catch (IOException e) {
            throw new Failure("cannot read " + jar + " as a jar: " + e.getMessage(), e);
        }
    }
}
