package heatline.eclipse.editor;

import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.DefaultInformationControl;
import org.eclipse.jface.text.IInformationControlCreator;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.ITextHover;
import org.eclipse.jface.text.ITextHoverExtension;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.Region;

/** For the generic editor, whose own hover shows only markers. Other editors show the annotation's text. */
public final class HeatHover implements ITextHover, ITextHoverExtension {
    @Override
    @SuppressWarnings("deprecation")
    public String getHoverInfo(ITextViewer viewer, IRegion region) {
        try {
            int line = viewer.getDocument().getLineOfOffset(region.getOffset());
            return EditorHeat.of(viewer)
                    .flatMap(open -> open.markOn(line))
                    .map(mark -> mark.heat.details)
                    .orElse(null);
        } catch (BadLocationException pastTheEnd) {
            return null;
        }
    }

    @Override
    public IRegion getHoverRegion(ITextViewer viewer, int offset) {
        return new Region(offset, 0);
    }

    /** With no presenter the text is not taken for HTML. */
    @Override
    public IInformationControlCreator getHoverControlCreator() {
        return parent -> new DefaultInformationControl(parent, (DefaultInformationControl.IInformationPresenter) null);
    }
}
