package heatline.eclipse.debug;

import org.eclipse.core.resources.IFile;
import org.eclipse.debug.core.model.IValue;
import org.eclipse.debug.ui.IDebugModelPresentation;
import org.eclipse.debug.ui.IValueDetailListener;
import org.eclipse.jface.viewers.LabelProvider;
import org.eclipse.ui.IEditorDescriptor;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.editors.text.EditorsUI;
import org.eclipse.ui.ide.IDE;
import org.eclipse.ui.part.FileEditorInput;

/** The labels of the debug views, and the editor that shows a frame or a breakpoint. */
public final class Presentation extends LabelProvider implements IDebugModelPresentation {
    /** Null leaves a label to the platform. */
    @Override
    public String getText(Object element) {
        if (element instanceof Rank rank) {
            return rank.label();
        }
        if (element instanceof Frame frame) {
            return frame.label();
        }
        return element instanceof Breakpoint breakpoint ? breakpoint.label() : null;
    }

    @Override
    public void computeDetail(IValue value, IValueDetailListener listener) {
        listener.detailComputed(value, value instanceof Value own ? own.getValueString() : "");
    }

    @Override
    public void setAttribute(String attribute, Object value) {
        // The labels have no options.
    }

    @Override
    public IEditorInput getEditorInput(Object element) {
        Object source = element instanceof Breakpoint breakpoint
                ? breakpoint.getMarker().getResource()
                : element;
        return source instanceof IFile file ? new FileEditorInput(file) : null;
    }

    @Override
    public String getEditorId(IEditorInput input, Object element) {
        IEditorDescriptor usual = IDE.getDefaultEditor(((FileEditorInput) input).getFile());
        return usual != null && usual.isInternal() ? usual.getId() : EditorsUI.DEFAULT_TEXT_EDITOR_ID;
    }
}
