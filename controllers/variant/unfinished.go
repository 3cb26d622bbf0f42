package variant

import (
	"cmp"
	"context"
	"maps"

	porchapi "github.com/pkgvar/pkgvar/api/porch"
	"github.com/pkgvar/pkgvar/api/v1alpha1"
	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/revisions/plan"
	"github.com/pkgvar/pkgvar/pkg/kptfile"
	"github.com/pkgvar/pkgvar/pkg/krm"
	"github.com/pkgvar/pkgvar/pkg/krm/kpt"
)

// showUnfinished makes a draft that needs a write look the same to the engine on every Porch:
// it has the pending gate, and until its first write the files of the package that it continues.
func (p *pass) showUnfinished(ctx context.Context, stored *contents) (err error) {
	open, files := p.pkg.Open, stored.files()
	unwritten := engine.IsUnwritten(stored.kptfile)
	switch {
	case plan.IsBlank(files):
		files, err = p.asCopied(ctx, files)
	case unwritten && plan.IsStandIn(open):
		files, err = p.asCopied(ctx, nil)
	case unwritten:
		return nil // Gating it would make it pass for a whole package.
	case open.Content() != porchapi.Rendered || plan.AwaitsWrite(open) || p.unclaimed:
		stored.mayBeUnrendered = true
		files, err = engine.Gated(files, v1alpha1.ReasonProgressing, "the draft has yet to be rendered")
	default:
		return nil
	}
	if err == nil {
		stored.shown = files
		stored.kptfile, err = kptfile.Of(files)
	}
	return invalidPackage(err)
}

// asCopied returns the open draft as a clone or an edit would have made it. What a person has added to its own files stays.
func (p *pass) asCopied(ctx context.Context, own krm.Files) (krm.Files, error) {
	open, files := p.pkg.Open, own
	markers := map[string]string{}
	if open.Spec.PackageMetadata != nil {
		markers[v1alpha1.MarkerAnnotation] = open.Spec.PackageMetadata.Annotations[v1alpha1.MarkerAnnotation]
	}
	if source := cmp.Or(p.pkg.Latest, p.pkg.Head); source != nil {
		published, err := p.filesOf(ctx, source)
		if err != nil {
			return nil, unreadable(err)
		}
		added := maps.Clone(own)
		maps.DeleteFunc(added, func(name, _ string) bool {
			return name == krm.KptfileName || name == "README.md" || name == kpt.ContextFile
		})
		files = published.Clone()
		maps.Copy(files, added)
		markers[v1alpha1.RebasedAnnotation] = open.Name + "/" + source.Name
	}
	files, err := engine.Marked(files, markers)
	if err != nil {
		return nil, err
	}
	return files, kptfile.EditIn(files, func(text string) (string, error) { return kptfile.AddGate(text, v1alpha1.PendingGate) })
}
