package heatline.eclipse.editor;

import heatline.eclipse.protocol.Protocol.Heat;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.codemining.AbstractCodeMiningProvider;
import org.eclipse.jface.text.codemining.ICodeMining;
import org.eclipse.jface.text.codemining.LineHeaderCodeMining;

/** A hot function's share and calls, above its first line. */
public final class FunctionMinings extends AbstractCodeMiningProvider {
    @Override
    public CompletableFuture<List<? extends ICodeMining>> provideCodeMinings(
            ITextViewer viewer, IProgressMonitor monitor) {
        List<ICodeMining> minings = new ArrayList<>();
        for (Heat function :
                EditorHeat.of(viewer).map(open -> open.heat().functions).orElse(List.of())) {
            try {
                if (function.label != null) {
                    minings.add(new Header(function, viewer));
                }
            } catch (BadLocationException pastTheEnd) {
                break;
            }
        }
        return CompletableFuture.completedFuture(minings);
    }

    private final class Header extends LineHeaderCodeMining {
        Header(Heat function, ITextViewer viewer) throws BadLocationException {
            super(function.line.intValue() - 1, viewer.getDocument(), FunctionMinings.this);
            setLabel(function.label);
        }
    }
}
