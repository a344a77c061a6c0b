package heatline.eclipse.launch;

import heatline.eclipse.Heatline;
import heatline.eclipse.protocol.Protocol.Launch;
import heatline.eclipse.server.Project;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTab;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;

/** Fields that show heatline.toml's values. Only those that the user changes are stored. */
class KeysTab extends AbstractLaunchConfigurationTab {
    /** What the user has typed. The other fields follow the file. */
    private final Map<Key, String> overrides = new EnumMap<>(Key.class);

    private final Map<Key, Control> fields = new EnumMap<>(Key.class);
    private final String name;
    private final List<Key> keys;
    String projectName = "";
    String launchName = "";
    boolean isFilling;

    KeysTab(String name, Key... keys) {
        this.name = name;
        this.keys = List.of(keys);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public void createControl(Composite parent) {
        Composite page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().numColumns(3).applyTo(page);
        setControl(page);
        createFields(page);
        Heatline.projects().watchLists(page, () -> {
            refresh();
            updateLaunchConfigurationDialog();
        });
    }

    void createFields(Composite page) {
        keys.forEach(key -> createField(page, key, 2));
    }

    final void createField(Composite page, Key key, int columns) {
        new Label(page, SWT.NONE).setText(key.label + ":");
        Control field = key.isChoice() ? new Combo(page, SWT.DROP_DOWN) : new Text(page, SWT.BORDER);
        GridDataFactory.fillDefaults()
                .align(SWT.FILL, SWT.CENTER)
                .grab(true, false)
                .span(columns, 1)
                .hint(200, SWT.DEFAULT)
                .applyTo(field);
        if (field instanceof Text text) {
            text.setMessage(key.hint);
        }
        field.addListener(SWT.Modify, event -> {
            if (!isFilling) {
                overrides.compute(key, (same, old) -> key.overrides(text(key), settings()) ? text(key) : null);
                updateLaunchConfigurationDialog();
            }
        });
        fields.put(key, field);
    }

    final Optional<Project> project() {
        return Heatline.projects().all().stream()
                .filter(project -> project.name().equals(projectName))
                .findFirst();
    }

    private Launch settings() {
        return project()
                .flatMap(project -> project.launch(launchName))
                .map(launch -> launch.settings)
                .orElseGet(Launch::new);
    }

    final String text(Key key) {
        return fields.get(key) instanceof Combo combo ? combo.getText() : ((Text) fields.get(key)).getText();
    }

    final void offer(Key key, List<String> choices) {
        if (fields.get(key) instanceof Combo combo && !List.of(combo.getItems()).equals(choices)) {
            combo.setItems(choices.toArray(String[]::new));
        }
    }

    /** Shows what is known now. The server's answers come while the dialog is open. */
    final void refresh() {
        isFilling = true;
        fill();
        isFilling = false;
    }

    void fill() {
        project().map(project -> project.launches).ifPresent(launches -> {
            offer(Key.TARGET, launches.targets == null ? List.of() : launches.targets);
            offer(Key.PROFILER, launches.profilers);
        });
        fields.forEach((key, field) -> {
            String value = overrides.getOrDefault(key, key.textIn(settings()));
            if (field instanceof Combo combo && !value.equals(text(key))) {
                combo.setText(value);
            } else if (field instanceof Text text && !value.equals(text(key))) {
                text.setText(value);
            }
        });
    }

    @Override
    public void setDefaults(ILaunchConfigurationWorkingCopy configuration) {
        keys.forEach(key -> configuration.removeAttribute(key.attribute()));
    }

    @Override
    public void initializeFrom(ILaunchConfiguration configuration) {
        projectName =
                Configurations.attribute(configuration, Configurations.PROJECT).orElse("");
        launchName =
                Configurations.attribute(configuration, Configurations.LAUNCH).orElse("");
        overrides.clear();
        keys.forEach(key ->
                Configurations.attribute(configuration, key.attribute()).ifPresent(text -> overrides.put(key, text)));
        refresh();
    }

    @Override
    public void performApply(ILaunchConfigurationWorkingCopy configuration) {
        keys.forEach(key -> configuration.setAttribute(key.attribute(), overrides.get(key)));
    }

    @Override
    public boolean isValid(ILaunchConfiguration configuration) {
        Optional<String> problem = problem();
        setErrorMessage(problem.orElse(null));
        return problem.isEmpty();
    }

    Optional<String> problem() {
        return overrides.entrySet().stream()
                .flatMap(entry -> entry.getKey().problem(entry.getValue()).stream())
                .findFirst();
    }
}
