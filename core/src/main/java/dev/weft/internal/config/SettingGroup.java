package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.List;

/** Collects the settings that one class declares, in order, so that none needs listing a second time. */
final class SettingGroup {
    private final String title;
    private final List<Setting<?>> settings = new ArrayList<>();

    SettingGroup(String title) {
        this.title = title;
    }

    <T> Setting<T> declare(String name, String defaultText, Syntax<T> syntax, String description) {
        Setting<T> setting = new Setting<>(name, defaultText, syntax, description);
        settings.add(setting);
        return setting;
    }

    /** Declares a setting whose invalid value does not stop native UCX, and so must not stop Weft. */
    <T> Setting<T> declareNonFatal(String name, String defaultText, Syntax<T> syntax, String description) {
        return declare(name, defaultText, new DefaultOnError<>(syntax, defaultText), description);
    }

    String title() {
        return title;
    }

    List<Setting<?>> settings() {
        return List.copyOf(settings);
    }
}
