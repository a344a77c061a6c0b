package heatline.eclipse.launch;

import org.eclipse.debug.ui.AbstractLaunchConfigurationTabGroup;
import org.eclipse.debug.ui.CommonTab;
import org.eclipse.debug.ui.ILaunchConfigurationDialog;

public final class Tabs extends AbstractLaunchConfigurationTabGroup {
    @Override
    public void createTabs(ILaunchConfigurationDialog dialog, String mode) {
        setTabs(
                new TargetTab(),
                new KeysTab("Resources", Key.NODES, Key.RANKS, Key.THREADS, Key.GPUS, Key.MEMORY, Key.TIME),
                new KeysTab("Application", Key.BUILD, Key.PROGRAM, Key.ARGS, Key.WORKDIR),
                new KeysTab("Profiler", Key.PROFILER, Key.FLAGS, Key.EXECUTABLE),
                new ScriptTab(),
                new CommonTab());
    }
}
