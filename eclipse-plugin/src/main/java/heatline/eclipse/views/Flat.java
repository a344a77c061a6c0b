package heatline.eclipse.views;

import org.eclipse.jface.viewers.ArrayContentProvider;
import org.eclipse.jface.viewers.ITreeContentProvider;

/** A list's rows, with nothing below them. */
final class Flat extends ArrayContentProvider implements ITreeContentProvider {
    @Override
    public Object[] getChildren(Object row) {
        return new Object[0];
    }

    @Override
    public Object getParent(Object row) {
        return null;
    }

    @Override
    public boolean hasChildren(Object row) {
        return false;
    }
}
