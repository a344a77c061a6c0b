package heatline.eclipse.debug;

import heatline.eclipse.Heatline;
import java.util.Set;
import java.util.regex.Pattern;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.IBreakpointManager;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.debug.ui.actions.IToggleBreakpointsTarget;
import org.eclipse.debug.ui.actions.IToggleBreakpointsTargetFactory;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.IWorkbenchPart;

/** Sets and clears breakpoints in any editor of C, C++, CUDA or Fortran. */
public final class Toggle implements IToggleBreakpointsTargetFactory, IToggleBreakpointsTarget {
    private static final String ID = "heatline.toggle";
    private static final Pattern SOURCE = Pattern.compile("(?i).*\\.([ch](c|h|pp|xx)?|cuh?|f\\d*|for|ftn|fpp|inc)");

    /** Null for any other part. */
    private static IFile sourceIn(IWorkbenchPart part) {
        IFile file = part instanceof IEditorPart editor ? Adapters.adapt(editor.getEditorInput(), IFile.class) : null;
        return file != null && SOURCE.matcher(file.getName()).matches() ? file : null;
    }

    @Override
    public void toggleLineBreakpoints(IWorkbenchPart part, ISelection selection) throws CoreException {
        IFile file = sourceIn(part);
        int line = ((ITextSelection) selection).getStartLine() + 1;
        IBreakpointManager manager = DebugPlugin.getDefault().getBreakpointManager();
        for (IBreakpoint known : manager.getBreakpoints(Heatline.ID)) {
            if (known.getMarker().getResource().equals(file) && ((Breakpoint) known).getLineNumber() == line) {
                manager.removeBreakpoint(known, true);
                return;
            }
        }
        manager.addBreakpoint(Breakpoint.at(file, line));
    }

    @Override
    public boolean canToggleLineBreakpoints(IWorkbenchPart part, ISelection selection) {
        return sourceIn(part) != null && selection instanceof ITextSelection;
    }

    @Override
    public void toggleMethodBreakpoints(IWorkbenchPart part, ISelection selection) {
        // Never offered.
    }

    @Override
    public boolean canToggleMethodBreakpoints(IWorkbenchPart part, ISelection selection) {
        return false;
    }

    @Override
    public void toggleWatchpoints(IWorkbenchPart part, ISelection selection) {
        // Never offered.
    }

    @Override
    public boolean canToggleWatchpoints(IWorkbenchPart part, ISelection selection) {
        return false;
    }

    @Override
    public Set<String> getToggleTargets(IWorkbenchPart part, ISelection selection) {
        return sourceIn(part) == null ? Set.of() : Set.of(ID);
    }

    /** None, so that an editor's own debugger stays its default. */
    @Override
    public String getDefaultToggleTarget(IWorkbenchPart part, ISelection selection) {
        return null;
    }

    @Override
    public IToggleBreakpointsTarget createToggleTarget(String id) {
        return this;
    }

    @Override
    public String getToggleTargetName(String id) {
        return "Heatline Breakpoints";
    }

    @Override
    public String getToggleTargetDescription(String id) {
        return "Breakpoints for a Heatline Remote Application";
    }
}
