package heatline.eclipse;

import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.preference.FieldEditorPreferencePage;
import org.eclipse.jface.preference.FileFieldEditor;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Link;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchPreferencePage;
import org.eclipse.ui.dialogs.PreferencesUtil;

public final class Preferences extends FieldEditorPreferencePage implements IWorkbenchPreferencePage {
    public static final String PAGE = "heatline.preferences";
    public static final String SERVER_PATH = "serverPath";

    public Preferences() {
        super(GRID);
    }

    @Override
    public void init(IWorkbench workbench) {
        setPreferenceStore(Heatline.plugin().getPreferenceStore());
        setDescription("Leave the path empty for the heatline that comes with the plugin.");
    }

    @Override
    protected void createFieldEditors() {
        addField(new FileFieldEditor(SERVER_PATH, "&Server:", getFieldEditorParent()));
        Link colours = new Link(getFieldEditorParent(), SWT.NONE);
        colours.setText("The colours of heat are under <a>Annotations</a>.");
        GridDataFactory.fillDefaults().span(3, 1).applyTo(colours);
        String annotations = "org.eclipse.ui.editors.preferencePages.Annotations";
        colours.addListener(
                SWT.Selection, event -> PreferencesUtil.createPreferenceDialogOn(getShell(), annotations, null, null));
    }

    @Override
    public boolean performOk() {
        String before = getPreferenceStore().getString(SERVER_PATH);
        boolean isSaved = super.performOk();
        if (!before.equals(getPreferenceStore().getString(SERVER_PATH))) {
            Heatline.server().restart();
        }
        return isSaved;
    }
}
